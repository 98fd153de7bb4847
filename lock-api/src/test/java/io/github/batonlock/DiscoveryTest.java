package io.github.batonlock;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.Providers.Broken;
import io.github.batonlock.Providers.Jedis;
import io.github.batonlock.Providers.Lettuce;
import io.github.batonlock.Providers.Memory;
import io.github.batonlock.spi.LockProvider;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryTest {
  @TempDir Path directory;

  @BeforeEach
  @AfterEach
  void clearSettings() {
    System.clearProperty("baton.url");
    System.clearProperty("baton.provider");
  }

  @Test
  void aUrlAsPeopleTypeItPicksTheProviderThatSupportsIt() throws Exception {
    assertThat(opened(with(Memory.class, Jedis.class).url(" REDIS://Cache/ ")))
        .isEqualTo("jedis redis://Cache/");
    assertThat(opened(with(Memory.class, Jedis.class).url("Memory:"))).isEqualTo("memory memory:");
  }

  @Test
  void theNameDecidesBetweenSeveral() throws Exception {
    assertThat(opened(with(Jedis.class, Lettuce.class).url("redis://a").provider(" Lettuce ")))
        .isEqualTo("lettuce redis://a");
  }

  @Test
  void codeComesBeforeSystemProperties() throws Exception {
    System.setProperty("baton.url", "redis://property");
    System.setProperty("baton.provider", "jedis");

    assertThat(opened(with(Jedis.class, Lettuce.class))).isEqualTo("jedis redis://property");
    assertThat(opened(with(Jedis.class, Lettuce.class).url("redis://code").provider("lettuce")))
        .isEqualTo("lettuce redis://code");
  }

  @Test
  void aTestsMemoryUrlWinsOverTheNamedProvider() throws Exception {
    System.setProperty("baton.url", "memory:");
    System.setProperty("baton.provider", "jedis");

    assertThat(opened(with(Jedis.class, Memory.class))).isEqualTo("memory memory:");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # In sight     | URL                    | name   | the message
                         | redis://:secret@c:6380 |        | for redis://:***@c:6380. Found: none. Add lock-redis-jedis or lock-redis-lettuce.
          Memory         | redis://:secret@c      |        | Found: memory. Add lock-redis-jedis or lock-redis-lettuce.
          Memory Jedis   | redis://:secret@c      | memory | 'memory' does not serve the scheme of redis://:***@c. Found: jedis, memory. Name jedis instead
          Jedis          | tcp://:secret@c:6379   | JEDIS  | 'JEDIS' does not serve the scheme of tcp://:***@c:6379. Found: jedis. Check the scheme
          Jedis          | tcp://c                | jedsi  | named 'jedsi' for tcp://c. Found: jedis. Check the provider's name. Check the scheme
          Jedis          | redis://c              | jedsi  | named 'jedsi' for redis://c. Found: jedis. Check the provider's name. Name jedis instead
          Jedis          | redis://c              | redis://:secret@c | named '***'
          Memory         | redis-sentinel://c/m   |        | Found: memory. Add lock-redis-jedis or lock-redis-lettuce.
          Jedis          | memory:                |        | Found: jedis. Add lock-inmemory.
          Jedis          | reddis://:secret@c     |        | Check the scheme
          Jedis          | jdbc:mysql://c/d?password=secret | | Found: jedis. Add lock-jdbc
          Jedis          | postgres://a:secret@c/d |       | the schemes jdbc:postgresql:, jdbc:mysql: and jdbc:mariadb:
          Jdbc           | postgres://a:secret@c/d |       | Found: jdbc. Use one of the schemes jdbc:postgresql:
          Jedis          | jdbc:oracle:thin:a/secret@c:1521/d | | jdbc:mariadb:, and not oracle.
          Lettuce Jedis  | redis://:secret@c      |        | Found: jedis, lettuce. Choose with baton.provider
          Memory Broken  | redis://c              |        | Failed to load: java.lang.NoClassDefFoundError: its/Client
          """)
  void unlessExactlyOneFitsTheErrorListsWhatWasFoundAndWhatToDo(
      String inSight, String url, String name, String message) throws Exception {
    List<Class<?>> providers = new ArrayList<>();
    for (String provider : inSight == null ? new String[0] : inSight.split(" ")) {
      providers.add(Class.forName(Providers.class.getName() + "$" + provider));
    }
    Locks.Builder builder = with(providers.toArray(Class<?>[]::new)).url(url);

    assertThatIllegalStateException()
        .isThrownBy(builder.provider(name == null ? "" : name)::build)
        .withMessageContaining(message)
        .withMessageNotContaining("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"localhost:6379", "cache", "'redis://:secret@cache'", "${REDIS_URL}"})
  void aUrlWithoutASchemeIsCalledThat(String url) throws Exception {
    assertThatIllegalArgumentException()
        .isThrownBy(with(Jedis.class).url(url)::build)
        .withMessageContaining("does not start with a scheme")
        .withMessageNotContaining("secret");
  }

  @Test
  void anEmptyUrlIsAnErrorThatNamesItsSource() throws Exception {
    System.setProperty("baton.url", " ");

    assertThatIllegalArgumentException()
        .isThrownBy(with(Memory.class)::build)
        .withMessageStartingWith("The system property baton.url is set but empty.");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Locks.open(""))
        .withMessageStartingWith("The lock URL is set but empty.");
  }

  @Test
  void aStoreGoesWithNoUrlOrProvider() {
    assertThatIllegalStateException()
        .isThrownBy(Locks.builder().store(new TrivialStore()).url("memory:")::build)
        .withMessageContaining("not both");
  }

  @Test
  void aBrokenProviderDoesNotHideTheOneThatFits() throws Exception {
    assertThat(opened(with(Broken.class, Jedis.class).url("redis://a")))
        .isEqualTo("jedis redis://a");
  }

  @Test
  void providersThatOnlyTheContextClassLoaderSeesAreFound() throws Exception {
    try (URLClassLoader container = loader(Jedis.class)) {
      assertThat(inContext(container, () -> opened(Locks.builder().url("redis://a"))))
          .isEqualTo("jedis redis://a");
    }
  }

  @Test
  void providersBesideBatonAreFoundFromAThreadThatCannotSeeThem() throws Exception {
    try (URLClassLoader fatJar = fatJar(Jedis.class)) {
      assertThat(inContext(ClassLoader.getPlatformClassLoader(), () -> openIn(fatJar)))
          .isEqualTo("jedis redis://a");
      assertThat(inContext(null, () -> openIn(fatJar))).isEqualTo("jedis redis://a");
    }
  }

  @Test
  void twoCopiesOfOneProviderCountAsOne() throws Exception {
    try (URLClassLoader server = fatJar(Jedis.class);
        URLClassLoader webApp =
            new URLClassLoader(server.getURLs(), server) {
              @Override
              protected Class<?> loadClass(String name, boolean resolve)
                  throws ClassNotFoundException {
                boolean ownCopy = name.startsWith(Providers.class.getName());
                Class<?> loaded = findLoadedClass(name);
                return loaded != null ? loaded : ownCopy ? findClass(name) : server.loadClass(name);
              }
            }) {
      inContext(webApp, () -> openIn(server));
      assertThat(openedIn(webApp)).isEqualTo("jedis redis://a");
    }
  }

  @Test
  void theEnvironmentComesAfterSystemPropertiesAndCode() throws Exception {
    Map<String, String> variables = Map.of("BATON_URL", "redis://env", "BATON_PROVIDER", "jedis");
    List<String> properties = List.of("-Dbaton.url=redis://property", "-Dbaton.provider=lettuce");
    Path both = services(Jedis.class, Lettuce.class);

    assertThat(inChildJvm(both, variables, List.of())).isEqualTo("jedis redis://env");
    assertThat(inChildJvm(both, variables, properties)).isEqualTo("lettuce redis://property");
    assertThat(inChildJvm(both, variables, List.of(), "redis://code"))
        .isEqualTo("jedis redis://code");
  }

  @Test
  void anEmptyVariableIsTakenForASecretThatFailedToLoad() throws Exception {
    assertThat(inChildJvm(services(Memory.class), Map.of("BATON_URL", ""), List.of()))
        .contains("IllegalArgumentException: BATON_URL is set but empty");
  }

  @Test
  void withNoSettingsTheOnlyProviderUsesItsDefault() throws Exception {
    assertThat(withNoSettings(Jedis.class)).isEqualTo("jedis default");
  }

  @Test
  void withNoSettingsMemoryIsNeverAFallback() throws Exception {
    assertThat(withNoSettings()).contains("Found: none. Add lock-redis-jedis");
    assertThat(withNoSettings(Jedis.class, Memory.class))
        .contains("More than one", "set baton.url");
    assertThat(withNoSettings(Broken.class, Memory.class))
        .contains("A lock provider failed to load");
  }

  private static String opened(Locks.Builder builder) {
    builder.build().close();
    return Providers.opened;
  }

  private Locks.Builder with(Class<?>... providers) throws IOException {
    return Locks.builder().classLoader(loader(providers));
  }

  /** A classpath entry that registers the providers. */
  private Path services(Class<?>... providers) throws IOException {
    Path root = Files.createTempDirectory(directory, "services");
    Path folder = Files.createDirectories(root.resolve("META-INF/services"));
    Files.write(
        folder.resolve(LockProvider.class.getName()),
        Stream.of(providers).map(Class::getName).toList());
    return root;
  }

  private URLClassLoader loader(Class<?>... providers) throws IOException {
    return new URLClassLoader(
        new URL[] {services(providers).toUri().toURL()}, getClass().getClassLoader());
  }

  /** Baton and its providers, together in a loader of their own. */
  private URLClassLoader fatJar(Class<?>... providers) throws IOException {
    return IsolatedLoader.with(services(providers));
  }

  private static String openIn(ClassLoader loader) throws Exception {
    Class<?> locks = loader.loadClass(Locks.class.getName());
    ((AutoCloseable) locks.getMethod("open", String.class).invoke(null, "redis://a")).close();
    return openedIn(loader);
  }

  private static String openedIn(ClassLoader loader) throws Exception {
    return (String) loader.loadClass(Providers.class.getName()).getField("opened").get(null);
  }

  private static String inContext(ClassLoader loader, Callable<String> call) throws Exception {
    FutureTask<String> task = new FutureTask<>(call);
    Thread thread = new Thread(task);
    thread.setContextClassLoader(loader);
    thread.start();
    return task.get(60, SECONDS);
  }

  private String withNoSettings(Class<?>... providers) throws Exception {
    return inChildJvm(services(providers), Map.of(), List.of());
  }

  private String inChildJvm(
      Path services, Map<String, String> variables, List<String> options, String... arguments)
      throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.add("-cp");
    command.add(services + File.pathSeparator + System.getProperty("java.class.path"));
    command.add(Providers.class.getName());
    command.addAll(List.of(arguments));
    Path output = directory.resolve("output");
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectOutput(output.toFile()).redirectError(Redirect.INHERIT);
    builder.environment().keySet().removeIf(name -> name.startsWith("BATON_"));
    builder.environment().putAll(variables);
    Process child = builder.start();
    try {
      assertThat(child.waitFor(60, SECONDS)).as("the child JVM exits").isTrue();
    } finally {
      child.destroyForcibly();
    }
    return Files.readString(output);
  }
}
