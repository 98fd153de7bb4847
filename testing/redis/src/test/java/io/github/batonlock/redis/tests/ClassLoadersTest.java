package io.github.batonlock.redis.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The providers, and their scripts, are visible to only one class loader. */
class ClassLoadersTest extends RedisFixture {
  private static final ClassLoader JDK = ClassLoader.getPlatformClassLoader();

  private final RedisServer redis = redis();

  /** Loaded again by each test's own loader. */
  public static final class Application implements BiPredicate<String, String> {
    @Override
    public boolean test(String provider, String url) {
      Locks.Builder builder = Locks.builder().url(url + "?timeout=20s");
      try (Locks locks = (provider == null ? builder : builder.provider(provider)).build()) {
        return locks.lock("job").runIfFree(lease -> lease.ensureValid());
      }
    }
  }

  @OnBothClients
  void aFatJarsProvidersAreFoundFromAThreadThatCannotSeeThem(ClientKind client) throws Exception {
    ClassLoader fatJar = closing(new URLClassLoader(classPath(), JDK));

    assertLocks(client.provider(), fatJar, JDK);
  }

  @OnBothClients
  void anApplicationsProvidersAreFoundByAnApiThatItsContainerShares(ClientKind client)
      throws Exception {
    URL api = Locks.class.getProtectionDomain().getCodeSource().getLocation();
    ClassLoader container = closing(new URLClassLoader(new URL[] {api}, JDK));
    ClassLoader application = closing(new URLClassLoader(classPath(), container));

    assertLocks(client.provider(), application, application);
  }

  @OnBothClients
  void aProviderWhoseClientIsMissingIsPassedOver(ClientKind client) throws Exception {
    String missing = ".*/" + client.other().provider() + "(-core)?-\\d[^/]*\\.jar";
    URL[] rest =
        Stream.of(classPath()).filter(url -> !url.getPath().matches(missing)).toArray(URL[]::new);
    assertThat(rest).hasSize(classPath().length - 1);
    ClassLoader loader =
        closing(
            new URLClassLoader(rest, JDK) {
              @Override
              public Enumeration<URL> findResources(String name) throws IOException {
                // Leaves out the providers that these tests add.
                List<URL> found = Collections.list(super.findResources(name));
                found.removeIf(url -> url.getPath().contains("/test-classes/"));
                return Collections.enumeration(found);
              }
            });

    assertLocks(null, loader, loader);
  }

  @SuppressWarnings("unchecked")
  private void assertLocks(String provider, ClassLoader code, ClassLoader context)
      throws Exception {
    Class<?> type = code.loadClass(Application.class.getName());
    assertThat(type).isNotEqualTo(Application.class);
    var application = (BiPredicate<String, String>) type.getConstructor().newInstance();

    boolean ran =
        result(
            inBackground(
                () -> {
                  Thread.currentThread().setContextClassLoader(context);
                  return application.test(provider, redis.url());
                }));

    assertThat(ran).isTrue();
    assertThat(scriptCalls(redis)).isGreaterThanOrEqualTo(2);
  }

  static URL[] classPath() throws Exception {
    List<URL> urls = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return urls.toArray(URL[]::new);
  }
}
