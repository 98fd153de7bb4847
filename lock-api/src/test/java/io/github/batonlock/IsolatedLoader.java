package io.github.batonlock;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Loads a second copy of the engine and its tests. */
public final class IsolatedLoader {
  private IsolatedLoader() {}

  /** What the directory holds comes before the real classes. */
  public static URLClassLoader with(Path directory) throws IOException {
    URL[] path = {directory.toUri().toURL(), location(Locks.class), location(IsolatedLoader.class)};
    return new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
  }

  private static URL location(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }
}
