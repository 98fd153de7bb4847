package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.DocumentedAcl.DATABASE;
import static io.github.batonlock.redis.tests.DocumentedAcl.HAND_OVER;
import static io.github.batonlock.redis.tests.DocumentedAcl.LISTING;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOCKS;
import static io.github.batonlock.redis.tests.DocumentedAcl.LOGIN;

import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import io.github.batonlock.servers.ServerConfig;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;

/** The ways in which people run Redis. */
enum Deployment {
  STANDALONE,
  PASSWORD_AND_DATABASE,
  LEAST_ACL,
  TLS,
  REPLICAS,
  SENTINEL,
  CLUSTER,
  /** With TLS, the least ACL on servers and sentinels, a database and {@code replicas=1}. */
  SECURED_SENTINEL,
  /** With TLS, the least ACL and {@code replicas=1}. */
  SECURED_CLUSTER;

  /** A deployment's running servers. {@code masterOf} takes a key. */
  record Servers(
      String url, int database, Function<String, RedisServer> masterOf, List<AutoCloseable> parts)
      implements AutoCloseable {
    @Override
    public void close() throws Exception {
      for (AutoCloseable part : parts) {
        part.close();
      }
    }
  }

  static final class Tls {
    static final Certificates LOOPBACK = Certificates.forLoopback();

    private Tls() {}

    static String trusting(Certificates certificates) {
      return options("trustStore", certificates.trustStore());
    }

    static String showing(Certificates certificates) {
      return options("keyStore", certificates.keyStore());
    }

    private static String options(String store, Path file) {
      String path = URLEncoder.encode(file.toString(), StandardCharsets.UTF_8);
      return "%s=%s&%sPassword=%s".formatted(store, path, store, Certificates.PASSWORD);
    }
  }

  Servers start(ClientKind client) {
    return switch (this) {
      case STANDALONE -> single(RedisServer.start(), "redis://%s", 0);
      case PASSWORD_AND_DATABASE ->
          single(RedisServer.start("requirepass p@ss"), "redis://:p%%40ss@%s/3", 3);
      case LEAST_ACL -> {
        RedisServer redis = RedisServer.start();
        DocumentedAcl.apply(redis, LOCKS, HAND_OVER, LISTING);
        yield single(redis, "redis://" + LOGIN + "%s", 0);
      }
      case TLS -> {
        RedisServer redis = RedisServer.start(tls());
        yield new Servers(redis.url() + "?" + trust(), 0, key -> redis, List.of(redis));
      }
      case REPLICAS -> {
        RedisServer redis = RedisServer.start();
        List<AutoCloseable> both = List.of(redis, redis.startReplica());
        yield new Servers(redis.url() + "?replicas=1", 0, key -> redis, both);
      }
      case SENTINEL -> {
        SentinelSet set = SentinelSet.start();
        yield new Servers(set.url(), 0, key -> set.master(), List.of(set));
      }
      case CLUSTER -> {
        Cluster cluster = Cluster.start();
        yield new Servers(cluster.url(), 0, cluster::masterOf, List.of(cluster));
      }
      case SECURED_SENTINEL -> securedSentinel();
      case SECURED_CLUSTER -> securedCluster(client);
    };
  }

  private static Servers single(RedisServer redis, String urlFormat, int database) {
    return new Servers(
        urlFormat.formatted(redis.address()), database, key -> redis, List.of(redis));
  }

  private static Servers securedSentinel() {
    SentinelSet set = SentinelSet.start(tls());
    for (RedisServer node : set.nodes()) {
      DocumentedAcl.apply(node, LOCKS, HAND_OVER, LISTING, DATABASE, DocumentedAcl.REPLICAS);
    }
    set.sentinels().forEach(DocumentedAcl.SENTINEL::applyTo);
    String url =
        "rediss+sentinel://%s%s/%s/2?sentinelUser=baton&sentinelPassword=PASSWORD&replicas=1&%s"
            .formatted(LOGIN, set.addresses(), SentinelSet.MASTER_NAME, trust());
    return new Servers(url, 2, key -> set.master(), List.of(set));
  }

  private static Servers securedCluster(ClientKind client) {
    Cluster cluster = Cluster.start(tls());
    for (RedisServer node : cluster.nodes()) {
      DocumentedAcl.apply(
          node, LOCKS, HAND_OVER, LISTING, DocumentedAcl.CLUSTER, DocumentedAcl.REPLICAS);
      if (client == ClientKind.OWN_LETTUCE) {
        DocumentedAcl.LETTUCE_CLUSTER_CLIENT.applyTo(node);
      }
    }
    String url = "rediss+cluster://" + LOGIN + cluster.addresses() + "?replicas=1&" + trust();
    return new Servers(url, 0, cluster::masterOf, List.of(cluster));
  }

  private static ServerConfig tls() {
    return ServerConfig.defaults().withTls(Tls.LOOPBACK);
  }

  private static String trust() {
    return Tls.trusting(Tls.LOOPBACK);
  }
}
