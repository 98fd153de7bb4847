package io.github.batonlock.benchmarks;

import java.net.URI;
import java.time.Duration;
import org.redisson.api.RedissonClient;

/**
 * The libraries compared, each with a 30 s lease and its watchdog on if it has one, and otherwise
 * its defaults.
 */
enum Contender {
  BATON_JEDIS("Baton, Jedis"),
  BATON_LETTUCE("Baton, Lettuce"),
  BARE_JEDIS("Bare Jedis, same requests"),
  BARE_LETTUCE("Bare Lettuce, same requests"),
  REDISSON("Redisson getLock"),
  REDISSON_FAIR("Redisson getFairLock"),
  SPRING("Spring Integration"),
  BARE_SET_NX("Bare SET NX, polling"),
  BATON_JDBC("Baton, JDBC"),
  SHEDLOCK("ShedLock"),
  SPRING_JDBC("Spring Integration");

  static final Duration LEASE = Duration.ofSeconds(30);

  final String title;

  Contender(String title) {
    this.title = title;
  }

  /** Whether it sends Baton's requests, with or without Baton. */
  boolean hasBatonsRequests() {
    return isBaton() || this == BARE_JEDIS || this == BARE_LETTUCE;
  }

  boolean isBaton() {
    return name().startsWith("BATON");
  }

  /** Redisson has another class for each kind of lock. */
  String titleIn(Workload workload) {
    return this == REDISSON && workload.kind != Use.Kind.EXCLUSIVE ? "Redisson" : title;
  }

  LockClient connect(String url) {
    return switch (this) {
      case BATON_JEDIS -> RedisClients.baton("jedis", port(url));
      case BATON_LETTUCE -> RedisClients.baton("lettuce", port(url));
      case REDISSON -> RedisClients.redisson(port(url), RedissonClient::getLock);
      case REDISSON_FAIR -> RedisClients.redisson(port(url), RedissonClient::getFairLock);
      case SPRING -> RedisClients.spring(port(url));
      case BARE_SET_NX -> BareClients.setNx(port(url));
      case BARE_JEDIS -> BareClients.scriptsOnJedis(port(url));
      case BARE_LETTUCE -> BareClients.scriptsOnLettuce(port(url));
      case BATON_JDBC -> SqlClients.baton(url);
      case SHEDLOCK -> SqlClients.shedLock(url);
      case SPRING_JDBC -> SqlClients.spring(url);
    };
  }

  /** For Baton and Redisson. {@code many} says that the JVM has several such clients. */
  WaitingClient connectWaiting(int port, boolean many) {
    return switch (this) {
      case BATON_JEDIS -> new WaitingClient.Baton(RedisClients.open("jedis", port));
      case BATON_LETTUCE -> new WaitingClient.Baton(RedisClients.open("lettuce", port));
      case REDISSON -> RedisClients.waitingRedisson(port, many, RedissonClient::getLock);
      case REDISSON_FAIR -> RedisClients.waitingRedisson(port, many, RedissonClient::getFairLock);
      default -> throw new IllegalArgumentException(title + " cannot wait with a future.");
    };
  }

  private static int port(String url) {
    return URI.create(url).getPort();
  }
}
