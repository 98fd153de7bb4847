package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Holder;
import io.github.batonlock.Lease;
import io.github.batonlock.LockListener;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import io.github.batonlock.spring.Locked;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.util.Throwables;
import org.json.JSONObject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.core.io.UrlResource;

/** The {@code baton.*} properties and the {@code Locks} bean. */
class SettingsTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @Test
  void theTestsRunOnThisBootAndItsClients() {
    assertThat(System.getProperty("java.class.path")).contains(Boot.JARS);
  }

  @Test
  void memoryIsAllThatATestNeedsWhateverProductionSets() {
    try (var app =
        Apps.withRedis(
            "baton.url= Memory: ",
            "baton.provider=jedis",
            "baton.prefix=shop:",
            "baton.timeout=1s")) {
      assertThat(holder(app).owner()).startsWith("baton");
    }
  }

  @Test
  void aRedisThatIsDownIsNeverReplacedByMemory() {
    try (var app = Apps.withRedis("baton.timeout=100ms")) {
      assertThatThrownBy(() -> holder(app)).isInstanceOf(LockStoreException.class);
    }
    assertThatStartFails(() -> Apps.withRedis("baton.provider=memory"))
        .hasStackTraceContaining("'memory' does not serve the scheme");
  }

  @Test
  void withNoStoreAtAllTheStartUpFailsEvenIfBeansAreLazy() {
    assertThatStartFails(() -> Apps.bare("spring.main.lazy-initialization=true"))
        .hasStackTraceContaining("Baton has no store");
  }

  @Test
  void aProviderNamedWithNoRedisInSightUsesItsDefault() {
    try (var app = Apps.bare("baton.provider=memory")) {
      assertThat(holder(app).remaining()).isPresent();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "JEDIS "})
  void theUrlPrefixLeaseAndNameReachRedis(String provider) {
    try (var app =
            Apps.withRedis(
                "baton.url=" + REDIS.url() + "?replicas=0",
                "baton.provider=" + provider,
                "baton.prefix=shop:",
                "baton.lease=10 min",
                "spring.application.name=checkout");
        Lease lease = new Probe(app.getBean(Locks.class)).take("job")) {
      assertThat(REDIS.text("GET", "shop:job")).startsWith("checkout");
      assertThat(REDIS.number("PTTL", "shop:job")).isBetween(500_000L, 600_000L);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', baton.prefix=, job",
    "?prefix=a:, baton.prefix=a:, a:job",
    "?prefix=a:, baton.timeout=5s, a:job"
  })
  void thePrefixComesFromTheUrlOrThePropertyAndMayBeEmpty(
      String query, String property, String key) {
    try (var app = Apps.bare("baton.url=" + REDIS.url() + query, property);
        Lease lease = new Probe(app.getBean(Locks.class)).take("job")) {
      assertThat(REDIS.number("EXISTS", key)).isOne();
    }
  }

  @Test
  void aLongerTimeoutOutlastsAPauseThatTheDefaultWouldNot() {
    try (var app = Apps.bare("baton.url=" + REDIS.url(), "baton.timeout=1m")) {
      REDIS.call("CLIENT", "PAUSE", 2300);
      assertThat(holder(app).remaining()).isPresent();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "?prefix=lock:, baton.prefix=b:, baton.prefix and the option prefix in baton.url differ",
    "?Timeout=1s, baton.timeout=2s, baton.timeout and the option timeout in baton.url differ",
    "?timout=1s, baton.lease=1m, Unknown option",
    "'', baton.timeout=1ms, timeout must be from 10 ms",
    "'', baton.hold-at-most=600, baton.hold-at-most is '600'",
    "'', baton.hold-at-most=0s, holdAtMost must be from 50 ms",
    "'', baton.table=locks, baton.table is for lock-jdbc",
    "'', baton.create-table=false, baton.create-table is for lock-jdbc",
    "'', baton.max-connections=2, baton.max-connections is for lock-jdbc",
    "'', baton.provider=redisson, No lock provider named 'redisson'",
  })
  void aBadSettingIsNamedAndThePasswordIsNot(String query, String property, String reason) {
    assertRefusedWithoutThePassword(
        reason, "baton.url=redis://:hunter2@" + REDIS.address() + query, property);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " "})
  void anEmptyUrlIsAnError(String url) {
    assertThatStartFails(() -> Apps.withRedis("baton.url=" + url))
        .hasStackTraceContaining("baton.url is set but empty");
  }

  @ParameterizedTest
  @CsvSource({
    "600000ms, 10",
    "' 600 S ', 10",
    "1h30m, 90",
    "1.5 Hours, 90",
    "pt10m, 10",
    "2 days, 2880"
  })
  void aDurationIsReadAsPeopleTypeIt(String typed, long minutes) {
    try (var app = Apps.inMemory("baton.lease=" + typed)) {
      assertThat(holder(app).remaining().orElseThrow())
          .isBetween(ofMinutes(minutes - 1), ofMinutes(minutes));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"60", "-5s", "-PT5S", "5 fortnights", "1h30", "99999999999999999999d"})
  void aDurationThatCouldMeanAnythingIsRefused(String typed) {
    assertThatStartFails(() -> Apps.inMemory("baton.lease=" + typed))
        .hasStackTraceContaining("baton.lease is '" + typed + "', which is not a duration");
  }

  @ParameterizedTest
  @CsvSource({
    "'', baton.prefix=${STAGE}:lock:, baton.prefix has the placeholder ${STAGE}",
    "'', baton.prefix=${nested}:lock:, baton.prefix has the placeholder ${STAGE}",
    "'', baton.prefix=${TIER:${STAGE}}:, baton.prefix has the placeholder ${STAGE}",
    "'', baton.prefix=$(STAGE):lock:, baton.prefix has the placeholder $(STAGE)",
    "'', baton.prefix=${baton.prefix}, baton.prefix has a placeholder",
    "?prefix=${STAGE}:, baton.lease=1m, baton.url has the placeholder ${STAGE}",
    "'', baton.provider=${STAGE}, baton.provider has the placeholder ${STAGE}",
    "'', baton.holdAtMost=${STAGE}, baton.hold-at-most has the placeholder ${STAGE}",
  })
  void aPlaceholderWithNoValueStopsTheStartUp(String query, String property, String reason) {
    String url = "baton.url=redis://:hunter2@" + REDIS.address() + query;
    assertRefusedWithoutThePassword(reason, url, property, "nested=shop-${STAGE}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"redis://:a${hunter2}@%s", "redis://%s?sentinelPassword=a${hunter2}"})
  void aPlaceholderThatMayBePartOfAPasswordIsNotShown(String url) {
    assertRefusedWithoutThePassword(
        "baton.url has a placeholder", "baton.url=" + url.formatted(REDIS.address()));
  }

  @ParameterizedTest
  @CsvSource({"${tier}:, eu:job", "${STAGE:dev}:, dev:job", "\\${STAGE}:, ${STAGE}:job"})
  void aPlaceholderMayHaveAValueADefaultOrAnEscape(String prefix, String key) {
    try (var app = Apps.bare("baton.url=" + REDIS.url(), "baton.prefix=" + prefix, "tier=eu");
        Lease lease = new Probe(app.getBean(Locks.class)).take("job")) {
      assertThat(REDIS.number("EXISTS", key)).isOne();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"database=${STAGE}", "url=%s/${STAGE}"})
  void theApplicationsDatabaseNeverFallsBackToZero(String setting) {
    Object[] settings = {
      "spring.data.redis.port=" + REDIS.port(),
      "spring.data.redis." + setting.formatted(REDIS.url())
    };
    assertThatStartFails(() -> Apps.bare(settings)).hasStackTraceContaining("database");
    assertThatStartFails(() -> Apps.withRedis(settings)).hasStackTraceContaining("STAGE");
  }

  static class Limited {
    @Locked("default")
    Duration byDefault(Locks locks) {
      return remaining(locks, "default");
    }

    @Locked(name = "own", holdAtMost = "20m")
    Duration own(Locks locks) {
      return remaining(locks, "own");
    }

    @Locked(name = "minimum", holdAtLeast = "30m")
    Duration minimum(Locks locks) {
      return remaining(locks, "minimum");
    }

    private static Duration remaining(Locks locks, String name) {
      return locks.lock(name).holder().flatMap(Holder::remaining).orElseThrow();
    }
  }

  @Test
  void holdAtMostLimitsEveryLockThatSetsNoneAndYieldsToAMinimum() {
    try (var app = Apps.inMemory(Limited.class, "baton.lease=1h", "baton.hold-at-most= 10 Min")) {
      Locks locks = app.getBean(Locks.class);
      Limited limited = app.getBean(Limited.class);
      assertThat(holder(app).remaining().orElseThrow()).isBetween(ofMinutes(9), ofMinutes(10));
      assertThat(limited.byDefault(locks)).isBetween(ofMinutes(9), ofMinutes(10));
      assertThat(limited.own(locks)).isBetween(ofMinutes(19), ofMinutes(20));
      assertThat(limited.minimum(locks)).isBetween(ofMinutes(29), ofMinutes(30));
    }
  }

  static class OwnLocks {
    @Bean
    Locks mine() {
      return Locks.builder().url("memory:").label("mine").build();
    }
  }

  static class Job {
    @Locked("job")
    Holder run(Locks locks) {
      return locks.lock("job").holder().orElseThrow();
    }
  }

  @Test
  void theApplicationsOwnLocksReplaceTheStartersAndServeTheAnnotation() {
    try (var app = Apps.bare(OwnLocks.class, Job.class)) {
      assertThat(app.getBean(Job.class).run(app.getBean(Locks.class)).owner()).startsWith("mine");
    }
  }

  static class Recorder implements LockListener {
    final List<String> acquired = new ArrayList<>();

    @Override
    public void onAcquired(String name, Duration waited) {
      acquired.add(name);
    }
  }

  @Test
  void listenerBeansHearOfLocksAndTheLocksCloseWithTheApplication() {
    Locks locks;
    try (var app = Apps.inMemory(Recorder.class, Job.class)) {
      locks = app.getBean(Locks.class);
      app.getBean(Job.class).run(locks);
      assertThat(app.getBean(Recorder.class).acquired).containsExactly("job");
    }
    assertThatThrownBy(locks.lock("job")::tryAcquire).hasMessageContaining("closed");
  }

  @Test
  void everyPropertyIsDescribedForIdes() throws Exception {
    String jar = Locked.class.getProtectionDomain().getCodeSource().getLocation().toString();
    URL file =
        Locked.class
            .getClassLoader()
            .resources("META-INF/spring-configuration-metadata.json")
            .filter(url -> url.toString().contains(jar))
            .findFirst()
            .orElseThrow();
    String metadata = new UrlResource(file).getContentAsString(UTF_8);
    assertThat(new JSONObject(metadata).getJSONArray("properties"))
        .extracting(property -> ((JSONObject) property).getString("name"))
        .contains(
            "baton.url",
            "baton.provider",
            "baton.prefix",
            "baton.lease",
            "baton.timeout",
            "baton.table",
            "baton.create-table",
            "baton.max-connections",
            "baton.endpoint-can-free",
            "baton.hold-at-most");
  }

  static class LastWords implements DisposableBean {
    @Autowired Job job;
    Locks locks;
    Holder seen;

    @Override
    public void destroy() {
      seen = job.run(locks);
    }
  }

  @Test
  void aBeanCanCallALockedMethodAsItShutsDown() {
    LastWords bean;
    try (var app = Apps.inMemory(LastWords.class, Job.class)) {
      bean = app.getBean(LastWords.class);
      bean.locks = app.getBean(Locks.class);
    }
    assertThat(bean.seen).isNotNull();
  }

  /** Registered for {@code ServiceLoader}. */
  public static class CustomProvider implements LockProvider {
    @Override
    public String name() {
      return "custom";
    }

    @Override
    public boolean supports(String url) {
      return url.startsWith("custom:");
    }

    @Override
    public LockStore open(StoreConfig config) {
      throw new UnsupportedOperationException("Asked to open " + config.url().orElseThrow());
    }
  }

  public static class OwnJdbcProvider extends CustomProvider {
    @Override
    public String name() {
      return "jdbc";
    }
  }

  @Test
  void twoProvidersNamedJdbcAreRefused(@TempDir Path jar) throws Exception {
    Path services = Files.createDirectories(jar.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(LockProvider.class.getName()), OwnJdbcProvider.class.getName());
    try (var loader =
        new URLClassLoader(new URL[] {jar.toUri().toURL()}, getClass().getClassLoader())) {
      ApplicationContextInitializer<GenericApplicationContext> withJar =
          context -> context.setClassLoader(loader);
      assertThatStartFails(() -> Apps.bare(withJar, "baton.provider=jdbc"))
          .hasStackTraceContaining("More than one lock provider");
    }
  }

  @Test
  void aCustomProviderGetsItsUrlAndNoSettingThatItWouldIgnore() {
    assertThatStartFails(() -> Apps.withRedis("baton.url=custom:locks"))
        .hasStackTraceContaining("Asked to open custom:locks");
    assertThatStartFails(() -> Apps.withRedis("baton.url=custom:locks", "baton.prefix=a:"))
        .hasStackTraceContaining("'custom' would ignore it");
    assertThatStartFails(() -> Apps.withRedis("baton.url=custom:locks", "baton.timeout=1s"))
        .hasStackTraceContaining("baton.timeout is for Redis and lock-jdbc");
    assertThatStartFails(() -> Apps.withRedis("baton.url=custom:locks", "baton.table=a"))
        .hasStackTraceContaining("baton.table is for lock-jdbc");
  }

  private static void assertRefusedWithoutThePassword(String reason, Object... settings) {
    assertThatStartFails(() -> Apps.bare(settings))
        .satisfies(
            failure ->
                assertThat(Throwables.getStackTrace(failure))
                    .contains(reason)
                    .doesNotContain("hunter2"));
  }

  private static Holder holder(ApplicationContext app) {
    Locks locks = app.getBean(Locks.class);
    try (Lease lease = new Probe(locks).take("job")) {
      return locks.lock("job").holder().orElseThrow();
    }
  }
}
