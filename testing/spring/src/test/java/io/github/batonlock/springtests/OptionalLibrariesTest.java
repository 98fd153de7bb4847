package io.github.batonlock.springtests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.RedisServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Runs {@link SmallApp} with jars really missing from the classpath. */
@Tag("long")
@Execution(ExecutionMode.CONCURRENT)
class OptionalLibrariesTest {
  private static final String EXTRAS =
      "actuator|health|micrometer-(core|jakarta9|metrics)|boot-micrometer|jdbc|boot-sql|kotlin|aspectj"
          + "|spring-web|boot-(web|http|reactor)|mockito|r2dbc";
  private static final String DATA =
      "|spring-data|boot-data|spring-tx|boot-transaction|boot-persistence";
  private static final String LETTUCE = "|lettuce-core|netty|reactor|reactive-streams";
  private static final String JEDIS = "|^jedis|commons-pool";
  private static final String ALL_BUT_LOCK_JDBC =
      EXTRAS.replace("jdbc", "(?<!lock-)jdbc") + DATA + LETTUCE + JEDIS;
  private static final String JDBC_URL =
      "baton.url=jdbc:postgresql://127.0.0.1:" + Apps.DEAD_PORT + "/shop";

  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @TempDir Path folder;

  @Test
  void memoryNeedsNothingButBoot() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + LETTUCE + JEDIS, "baton.url=memory:"))
        .contains("Held greeting:world");
  }

  @Test
  void theObservationApiMayBeExcluded() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + LETTUCE + JEDIS + "|micrometer", "baton.url=memory:"))
        .contains("Held greeting:world");
  }

  @Test
  void aMissingMemoryProviderIsNotBlamedOnARedisClient() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + JEDIS + "|lock-inmemory", "baton.url=memory:"))
        .contains("Add lock-inmemory", "test scope")
        .doesNotContain("Jedis", "Held");
  }

  @Test
  void redisWithoutAClientSaysWhatToAdd() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + LETTUCE + JEDIS, "spring.data.redis.url=" + REDIS.url()))
        .contains("Add io.lettuce:lettuce-core or redis.clients:jedis")
        .doesNotContain("Held");
  }

  @Test
  void springDataRedisOnLettuceAloneIsFollowed() throws Exception {
    assertThat(runWithout(EXTRAS + JEDIS, "spring.data.redis.url=" + REDIS.url()))
        .contains("through lettuce", "Held greeting:world");
  }

  @Test
  void springDataRedisOnJedisAloneIsFollowed() throws Exception {
    assertThat(runWithout(EXTRAS + LETTUCE, "spring.data.redis.url=" + REDIS.url()))
        .contains("through jedis", "Held greeting:world");
  }

  @Test
  void theProviderThatHasNoClientIsNoRivalInTheApplicationsOwnLocks() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + JEDIS, "own.url=" + REDIS.url()))
        .contains("Held greeting:world");
  }

  @Test
  void theProviderJdbcWithoutItsJarSaysWhatToAdd() throws Exception {
    assertThat(runWithout(EXTRAS + DATA + LETTUCE + JEDIS + "|Hikari", "baton.provider=jdbc"))
        .contains("Add io.github.batonlock:lock-jdbc");
  }

  @Test
  void aJdbcUrlWithoutHikariSaysWhatToAdd() throws Exception {
    assertThat(runWithout(ALL_BUT_LOCK_JDBC + "|Hikari", JDBC_URL))
        .contains("Add com.zaxxer:HikariCP");
  }

  @Test
  void aJdbcUrlNeedsNoneOfSpringsJdbcButADriver() throws Exception {
    assertThat(runWithout(ALL_BUT_LOCK_JDBC + "|^postgresql", JDBC_URL))
        .contains("Add org.postgresql:postgresql");
  }

  private String runWithout(String jars, String property) throws Exception {
    Path output = folder.resolve("output");
    Process process =
        ChildProcess.java(
                ChildProcess.classpathWithout(jars),
                List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"),
                SmallApp.class,
                "--logging.level.io.github.batonlock=info",
                "--spring.data.redis.port=" + Apps.DEAD_PORT,
                "--" + property)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(process.waitFor(120, SECONDS)).as("the application ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    return Files.readString(output);
  }
}
