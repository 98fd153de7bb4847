package io.github.batonlock.benchmarks;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import io.github.batonlock.benchmarks.LockClient.Kinds;
import io.github.batonlock.benchmarks.LockClient.Locking;
import io.github.batonlock.servers.Ports;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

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
  BARE("Bare SET NX, polling"),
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
      case BATON_JEDIS -> baton("jedis", port(url));
      case BATON_LETTUCE -> baton("lettuce", port(url));
      case REDISSON -> redisson(port(url), RedissonClient::getLock);
      case REDISSON_FAIR -> redisson(port(url), RedissonClient::getFairLock);
      case SPRING -> spring(port(url));
      case BARE -> BareClients.setNx(port(url));
      case BARE_JEDIS -> BareClients.scriptsOnJedis(port(url));
      case BARE_LETTUCE -> BareClients.scriptsOnLettuce(port(url));
      case BATON_JDBC -> SqlClients.baton(url);
      case SHEDLOCK -> SqlClients.shedLock(url);
      case SPRING_JDBC -> SqlClients.spring(url);
    };
  }

  /**
   * For Baton and Redisson. One of {@code many} Redisson clients starts with two threads and one
   * connection, instead of 32 and 24, or the machine could not run a hundred.
   */
  WaitingClient connectWaiting(int port, boolean many) {
    if (this == BATON_JEDIS || this == BATON_LETTUCE) {
      return new WaitingClient.Baton(open(this == BATON_JEDIS ? "jedis" : "lettuce", port));
    }
    Config config = redissonConfig(port);
    if (many) {
      config.setNettyThreads(2).useSingleServer().setConnectionMinimumIdleSize(1);
    }
    RedissonClient client = Redisson.create(config);
    return new WaitingClient.Redisson(
        client, this == REDISSON_FAIR ? client::getFairLock : client::getLock);
  }

  static Locks open(String provider, int port) {
    return Locks.builder().url(url(port)).provider(provider).lease(LEASE).build();
  }

  static LockClient baton(String provider, int port) {
    Locks locks = open(provider, port);
    Kinds kinds =
        new Kinds(
            leases(name -> locks.lock(name).shared()),
            leases(locks::lock),
            leases(name -> locks.lock(name).sharedBy(Use.PERMITS)),
            (one, other, section) -> {
              LockGroup both = LockGroup.of(locks.lock(one), locks.lock(other));
              try (LeaseGroup leases = both.acquire(WaitingClient.FOR_EVER)) {
                section.run();
              }
            });
    return new LockClient(kinds.write(), kinds, locks::close);
  }

  static Locking leases(Function<String, DistributedLock> locks) {
    return (name, section) -> {
      try (Lease lease = locks.apply(name).acquire()) {
        section.run();
      }
    };
  }

  static Locking jdk(Function<String, Lock> locks) {
    return (name, section) -> {
      Lock lock = locks.apply(name);
      lock.lock();
      try {
        section.run();
      } finally {
        lock.unlock();
      }
    };
  }

  private static LockClient redisson(int port, BiFunction<RedissonClient, String, Lock> kind) {
    RedissonClient redisson = Redisson.create(redissonConfig(port));
    return new LockClient(
        jdk(name -> kind.apply(redisson, name)),
        kindsOf(redisson),
        () -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
  }

  private static Kinds kindsOf(RedissonClient redisson) {
    Set<String> semaphoresSetUp = ConcurrentHashMap.newKeySet();
    return new Kinds(
        jdk(name -> redisson.getReadWriteLock(name).readLock()),
        jdk(name -> redisson.getReadWriteLock(name).writeLock()),
        (name, section) -> {
          RPermitExpirableSemaphore semaphore = redisson.getPermitExpirableSemaphore(name);
          if (semaphoresSetUp.add(name)) {
            semaphore.trySetPermits(Use.PERMITS);
          }
          String permit = semaphore.acquire(LEASE.toSeconds(), TimeUnit.SECONDS);
          try {
            section.run();
          } finally {
            semaphore.release(permit);
          }
        },
        (one, other, section) -> {
          // In order, which is its best case: it gets out of a deadlock only by a timeout.
          RLock[] both =
              Stream.of(one, other).sorted().map(redisson::getLock).toArray(RLock[]::new);
          jdk(name -> redisson.getMultiLock(both)).withLock(one, section);
        });
  }

  private static Config redissonConfig(int port) {
    Config config = new Config();
    config.useSingleServer().setAddress(url(port));
    return config;
  }

  private static LockClient spring(int port) {
    LettuceConnectionFactory connections = new LettuceConnectionFactory(Ports.HOST, port);
    connections.afterPropertiesSet();
    ThreadPoolTaskScheduler renewals = new ThreadPoolTaskScheduler();
    renewals.setRemoveOnCancelPolicy(true);
    renewals.initialize();
    RedisLockRegistry registry = new RedisLockRegistry(connections, "spring", LEASE);
    registry.setRedisLockType(RedisLockRegistry.RedisLockType.PUB_SUB_LOCK);
    registry.setRenewalTaskScheduler(renewals);
    return new LockClient(
        jdk(registry::obtain),
        null,
        () -> {
          registry.destroy();
          renewals.shutdown();
          connections.destroy();
        });
  }

  private static int port(String url) {
    return URI.create(url).getPort();
  }

  private static String url(int port) {
    return "redis://" + Ports.HOST + ":" + port;
  }
}
