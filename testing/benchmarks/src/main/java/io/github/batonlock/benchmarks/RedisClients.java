package io.github.batonlock.benchmarks;

import static io.github.batonlock.benchmarks.Contender.LEASE;
import static io.github.batonlock.benchmarks.LockClient.jdk;
import static io.github.batonlock.benchmarks.LockClient.leases;

import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import io.github.batonlock.benchmarks.LockClient.Kinds;
import io.github.batonlock.servers.Ports;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** The contenders that are lock libraries on Redis. */
final class RedisClients {
  private RedisClients() {}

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

  static LockClient redisson(int port, BiFunction<RedissonClient, String, Lock> kind) {
    RedissonClient redisson = Redisson.create(redissonConfig(port));
    return new LockClient(
        jdk(name -> kind.apply(redisson, name)),
        kindsOf(redisson),
        () -> redisson.shutdown(0, 5, TimeUnit.SECONDS));
  }

  /**
   * One of {@code many} clients starts with two threads and one connection, instead of 32 and 24,
   * or the machine could not run a hundred.
   */
  static WaitingClient waitingRedisson(
      int port, boolean many, BiFunction<RedissonClient, String, RLock> kind) {
    Config config = redissonConfig(port);
    if (many) {
      config.setNettyThreads(2).useSingleServer().setConnectionMinimumIdleSize(1);
    }
    RedissonClient client = Redisson.create(config);
    return new WaitingClient.Redisson(client, name -> kind.apply(client, name));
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

  static LockClient spring(int port) {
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

  private static String url(int port) {
    return "redis://" + Ports.HOST + ":" + port;
  }
}
