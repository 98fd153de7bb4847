package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import io.github.batonlock.servers.ServerConfig;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Without {@code baton.url}, locks go where the application's own data goes. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FollowRedisTest {
  private static final String PASSWORD = "p@ss+word";
  private static final Certificates CERTIFICATES = Certificates.forLoopback();
  private static final ServerConfig SECURE =
      ServerConfig.defaults().withPassword(PASSWORD).withTls(CERTIFICATES);
  private static final String[] TRUST = {
    "spring.ssl.bundle.pem.redis.truststore.certificate=" + CERTIFICATES.certificatePem().toUri(),
    "spring.data.redis.ssl.bundle=redis"
  };

  @AutoClose private static final RedisServer PLAIN = RedisServer.start();

  @AutoClose
  private static final RedisServer TLS =
      RedisServer.start(ServerConfig.defaults().withTls(CERTIFICATES));

  /** These take seconds to form, mostly idle, so they do it while the other tests run. */
  private static CompletableFuture<SentinelSet> sentinels;

  private static CompletableFuture<Cluster> shards;

  @BeforeAll
  static void startGroups() {
    Executor ownThread = start -> new Thread(start).start();
    sentinels = CompletableFuture.supplyAsync(() -> SentinelSet.start(SECURE), ownThread);
    shards = CompletableFuture.supplyAsync(() -> Cluster.start(SECURE), ownThread);
  }

  @AfterAll
  static void stopGroups() {
    CompletableFuture.allOf(
            sentinels.thenAccept(SentinelSet::close), shards.thenAccept(Cluster::close))
        .join();
  }

  @Test
  void hostPortUserAndDatabaseAreFollowed() {
    try (RedisServer redis = RedisServer.start(ServerConfig.defaults().withPassword("another"))) {
      redis.call("ACL", "SETUSER", "shop", "on", ">" + PASSWORD, "~*", "&*", "+@all");
      assertEachWayLocksIn(
          redis,
          3,
          "spring.data.redis.host=" + redis.host(),
          "spring.data.redis.port=" + redis.port(),
          "spring.data.redis.username=shop",
          "spring.data.redis.password=" + PASSWORD,
          "spring.data.redis.database=3");
      assertEachWayLocksIn(
          redis, 2, "spring.data.redis.url=redis://shop:p%40ss+word@" + redis.address() + "/2");
    }
  }

  @Test
  void anSslBundleIsFollowed() {
    assertEachWayLocksIn(TLS, 0, trusting("spring.data.redis.port=" + TLS.port()));
  }

  @Test
  void aRedissUrlAloneTrustsNoSelfSignedServer() {
    assertThatThrownBy(
            () -> {
              try (var app = Apps.withRedis("spring.data.redis.url=" + TLS.url())) {
                new Probe(app.getBean(Locks.class)).take("job");
              }
            })
        .hasStackTraceContaining("SSLHandshakeException");
  }

  @Test
  @Order(Order.DEFAULT + 1)
  void sentinelIsFollowed() {
    SentinelSet set = sentinels.join();
    assertEachWayLocksIn(
        set.master(),
        1,
        trusting(
            "spring.data.redis.sentinel.master=" + SentinelSet.MASTER_NAME,
            "spring.data.redis.sentinel.nodes=" + set.addresses(),
            "spring.data.redis.sentinel.password=" + SentinelSet.SENTINEL_PASSWORD,
            "spring.data.redis.password=" + PASSWORD,
            "spring.data.redis.database=1"));
  }

  @Test
  @Order(Order.DEFAULT + 2)
  void clusterIsFollowed() {
    Cluster cluster = shards.join();
    assertEachWayLocksIn(
        cluster.masterOf("lock:job"),
        0,
        trusting(
            "spring.data.redis.cluster.nodes=" + cluster.addresses(),
            "spring.data.redis.password=" + PASSWORD));
  }

  @Test
  void aServiceConnectionWinsOverProperties() {
    assertLocksIn(
        TLS,
        0,
        Apps.withRedis(Boot.ServiceConnection.class, TRUST[0], "container.port=" + TLS.port()));
  }

  static class OwnFactory {
    @Bean
    LettuceConnectionFactory own() {
      return new LettuceConnectionFactory(PLAIN.host(), PLAIN.port());
    }
  }

  @Test
  void theApplicationsOwnFactoryWinsOverProperties() {
    assertLocksIn(PLAIN, 0, Apps.withRedis(OwnFactory.class));
  }

  static class StaticReplicas {
    @Bean
    LettuceConnectionFactory replicas() {
      return new LettuceConnectionFactory(
          new RedisStaticMasterReplicaConfiguration(PLAIN.host(), PLAIN.port()));
    }
  }

  static class ForeignFactory {
    @Bean
    RedisConnectionFactory foreign() {
      return (RedisConnectionFactory)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {RedisConnectionFactory.class},
              (proxy, method, arguments) -> method.invoke(this, arguments));
    }
  }

  @Test
  void aRedisThatCannotBeFollowedAsksForAUrl() {
    assertThatStartFails(() -> Apps.bare(StaticReplicas.class))
        .hasStackTraceContaining("uses a RedisStaticMasterReplicaConfiguration. Set baton.url");
    assertThatStartFails(() -> Apps.bare(OwnFactory.class, StaticReplicas.class))
        .hasStackTraceContaining("none is @Primary. Set baton.url");
    assertThatStartFails(() -> Apps.bare(ForeignFactory.class))
        .hasStackTraceContaining("its connection factory is a ");
    assertThatStartFails(
            () ->
                Apps.bare(
                    "spring.data.redis.port=" + PLAIN.port(),
                    "spring.data.redis.masterreplica.nodes=" + PLAIN.address()))
        .hasStackTraceContaining("Set baton.url to the master");
  }

  static class ScopedFactory {
    @Bean
    @Scope(scopeName = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    LettuceConnectionFactory scoped() {
      return new LettuceConnectionFactory(PLAIN.host(), PLAIN.port());
    }
  }

  @Test
  void aFactoryThatMayChangeAsksForAUrl() {
    assertThatStartFails(() -> Apps.bare(ScopedFactory.class))
        .hasStackTraceContaining("may change. Set baton.url");
  }

  @ParameterizedTest
  @CsvSource({
    "spring.data.redis.database=0, lettuce",
    "spring.data.redis.client-type=JEDIS, jedis",
    "baton.provider=jedis, jedis"
  })
  void theClientIsTheApplicationsUnlessAnotherIsNamed(String setting, String client) {
    assertThatStartFails(
            () ->
                Apps.bare("spring.data.redis.url=redis://nobody:wrong@" + PLAIN.address(), setting))
        .hasStackTraceContaining("io.github.batonlock.redis." + client + ".");
  }

  private static String[] trusting(String... properties) {
    return Stream.concat(Stream.of(TRUST), Stream.of(properties)).toArray(String[]::new);
  }

  /** Through Boot's factory for each client, and from the properties where there is no factory. */
  private static void assertEachWayLocksIn(RedisServer server, int database, String... properties) {
    for (String client : new String[] {"lettuce", "jedis"}) {
      Object[] all =
          Stream.concat(Stream.of("spring.data.redis.client-type=" + client), Stream.of(properties))
              .toArray();
      assertLocksIn(server, database, Apps.withRedis(all));
    }
    assertLocksIn(server, database, Apps.bare((Object[]) properties));
  }

  private static void assertLocksIn(
      RedisServer server, int database, ConfigurableApplicationContext app) {
    try (app;
        Lease lease = app.getBean(Locks.class).lock("job").acquire(Duration.ofSeconds(20));
        Admin admin = server.admin()) {
      admin.call("SELECT", database);
      assertThat(admin.call("EXISTS", "lock:job")).isEqualTo(1L);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
