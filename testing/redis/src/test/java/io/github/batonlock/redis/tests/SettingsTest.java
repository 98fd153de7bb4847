package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.ServerConfig;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.junit.jupiter.api.io.TempDir;

/** Settings as people type them, all the way to a server. */
class SettingsTest extends RedisFixture {
  @OnBothClients
  void urlsWorkAsTyped(ClientKind client) {
    RedisServer redis = redis();
    for (String typed :
        List.of(
            " REDIS://LocalHost:%d/ ",
            "valkey://127.0.0.1:%d",
            "redis://[::ffff:127.0.0.1]:%d/0",
            "redis://127.0.0.1:%d/?timeout=1500ms&handover=TRUE\n")) {
      Lease lease = take(open(client, typed.formatted(redis.port())).lock("job"));
      assertThat(ownerOf(redis, "job")).as(typed).isNotNull();
      lease.close();
    }
  }

  @OnBothClients
  void aHostNameWithAnUnderscoreWorks(ClientKind client, @TempDir Path folder) throws Exception {
    RedisServer redis = redis();
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 redis_1 localhost\n");
    Map<String, String> environment =
        Map.of("BATON_PROVIDER", client.provider(), "BATON_URL", "redis://redis_1:" + redis.port());

    ChildJvm child =
        closing(
            ChildJvm.start(
                List.of("-Djdk.net.hosts.file=" + hosts), environment, "hold", "PT1M", "PT0S"));

    assertThat(child.answer()).containsOnlyDigits();
    assertThat(ownerOf(redis, "job")).isNotNull();
  }

  @OnBothClients
  void passwordsReachRedisAsMeant(ClientKind client) {
    Map.of("p%40ss", "p@ss", "a+b", "a+b", "a:b%2Fc%23%20%25", "a:b/c# %", "p%C3%A4ss", "päss")
        .forEach(
            (typed, meant) -> {
              RedisServer redis =
                  closing(RedisServer.start(ServerConfig.defaults().withPassword(meant)));
              take(open(client, "redis://:" + typed + "@" + redis.address()).lock("job"));
              assertThat(ownerOf(redis, "job")).as(typed).isNotNull();
            });
  }

  @OnBothClients
  void refusedCredentialsFailTheOpenAndShowNoPassword(ClientKind client) {
    RedisServer redis = redis("requirepass right");
    for (String credentials : List.of(":hunter2@", "nobody:hunter2@", "")) {
      Throwable refusal =
          catchThrowable(() -> open(client, "redis://" + credentials + redis.address()));

      assertThat(refusal)
          .as(credentials)
          .isInstanceOf(LockStoreException.class)
          .isNotInstanceOf(StoreUnavailableException.class)
          .hasMessageContaining(redis.address());
      assertThat(stackTrace(refusal)).containsPattern("WRONGPASS|NOAUTH").doesNotContain("hunter2");
    }
  }

  @OnBothClients
  void aPasswordThatChangesFailsAWaitAtOnce(ClientKind client) {
    RedisServer redis = redis("requirepass old");
    Locks locks = open(client, "redis://:old@" + redis.address());
    redis.call("CONFIG", "SET", "requirepass", "new");
    redis.call("CLIENT", "KILL", "USER", "default");

    assertThatThrownBy(() -> result(waitFor(locks.lock("job"))))
        .cause()
        .isInstanceOf(LockStoreException.class)
        .isNotInstanceOf(StoreUnavailableException.class);
  }

  @OnBothClients
  void aMalformedUrlNamesItsFaultAndNoPartOfThePassword(ClientKind client) {
    RedisServer redis = redis();
    String at = redis.address();
    Map.of(
            at,
            "redis://",
            "redis://:hunter#secret@" + at,
            "%23",
            "redis://:hunter/secret@" + at,
            "%2F",
            "redis://:hunter@" + at + "?timout=2s",
            "timout",
            "redis://:hunter@" + at + "/db1",
            "database")
        .forEach(
            (url, hint) -> {
              Throwable refusal = catchThrowable(() -> open(client, url));
              assertThat(refusal)
                  .as(url)
                  .isInstanceOf(IllegalArgumentException.class)
                  .hasMessageContaining(hint);
              assertThat(stackTrace(refusal)).doesNotContain("hunter", "secret");
            });
  }

  @OnBothClients
  void aDatabaseThatDoesNotExistFailsTheOpen(ClientKind client) {
    RedisServer redis = redis();

    assertThatThrownBy(() -> open(client, redis.url() + "/99"))
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining("DB index");
  }

  @OnBothClients
  void anEmptyUrlVariableIsAnError(ClientKind client, @TempDir Path folder) throws Exception {
    // If Baton wrongly fell back to localhost, that name would not resolve.
    Path hosts = Files.writeString(folder.resolve("hosts"), "");
    Map<String, String> environment = Map.of("BATON_PROVIDER", client.provider(), "BATON_URL", "");

    ChildJvm child =
        closing(
            ChildJvm.start(
                List.of("-Djdk.net.hosts.file=" + hosts), environment, "hold", "PT1M", "PT0S"));

    assertThat(child.answer()).contains("Exception", "BATON_URL", "empty");
  }

  @OnBothClients
  void leasesReachRedisToTheMillisecond(ClientKind client) {
    RedisServer redis = redis();
    Locks locks = open(client, redis.url());
    for (Duration length : List.of(ofMillis(1_500), Duration.ofDays(30), Duration.ofDays(365))) {
      try (Monitor monitor = new Monitor(redis)) {
        take(locks.lock("job").withLease(length)).release();

        assertThat(monitor.commands())
            .anyMatch(
                line -> line.matches("lua SET lock:job .* PX " + length.toMillis() + "( NX)?"));
      }
    }
  }

  @OnBothClients
  void aWaitOfForeverDoesNotOverflow(ClientKind client) throws Exception {
    RedisServer redis = redis();
    Locks locks = open(client, redis.url());
    Lease holder = take(locks.lock("job"));
    Future<Lease> waiter =
        inBackground(() -> locks.lock("job").acquire(ChronoUnit.FOREVER.getDuration()));
    await().until(() -> StoredQueue.waiters(redis, "job") == 1);

    holder.close();

    assertThat(result(waiter).release()).isTrue();
  }

  private static String stackTrace(Throwable thrown) {
    StringWriter text = new StringWriter();
    thrown.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
