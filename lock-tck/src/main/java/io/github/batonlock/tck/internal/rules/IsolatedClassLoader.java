package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Locks;
import io.github.batonlock.internal.config.Discovery;
import io.github.batonlock.spi.LockProvider;
import java.io.IOException;
import java.io.InputStream;
import java.security.CodeSource;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Loads a provider's own classes a second time. The copy has static fields of its own, as it would
 * in another process. That exposes state which the provider keeps in the JVM but should keep in the
 * store.
 */
final class IsolatedClassLoader extends ClassLoader {
  private static final Set<String> SHARED =
      Set.of(
          Locks.class.getPackageName(),
          LockProvider.class.getPackageName(),
          Discovery.class.getPackageName());

  private final @Nullable CodeSource home;

  private IsolatedClassLoader(Class<?> provider) {
    super(provider.getClassLoader());
    this.home = provider.getProtectionDomain().getCodeSource();
  }

  static LockProvider copyOf(LockProvider provider) {
    try {
      return new IsolatedClassLoader(provider.getClass())
          .loadClass(provider.getClass().getName())
          .asSubclass(LockProvider.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> copy = findLoadedClass(name);
      if (copy != null) {
        return copy;
      }
      Class<?> original = getParent().loadClass(name);
      if (home == null
          || !home.equals(original.getProtectionDomain().getCodeSource())
          || SHARED.contains(original.getPackageName())) {
        return original;
      }
      try (InputStream file =
          original.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
        byte[] bytes = Objects.requireNonNull(file, name).readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }
}
