package io.github.batonlock.benchmarks;

import io.github.batonlock.benchmarks.LockClient.Kinds;
import io.github.batonlock.benchmarks.LockClient.Locking;
import io.github.batonlock.redis.internal.lock.BareLock;
import io.github.batonlock.servers.Ports;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.JedisPubSub;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;

/** The contenders that have no lock library, only a Redis client. */
final class BareClients {
  private static final String COMPARE_AND_DELETE =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

  /** One for each thread, and one to subscribe on. */
  private static final int CONNECTIONS = 17;

  private BareClients() {}

  static LockClient setNx(int port) {
    RedisClient jedis = jedis(port);
    String release = jedis.scriptLoad(COMPARE_AND_DELETE);
    long lease = Contender.LEASE.toMillis();
    Locking locking =
        (name, section) -> {
          String owner = UUID.randomUUID().toString();
          while (jedis.set(name, owner, SetParams.setParams().nx().px(lease)) == null) {
            Thread.sleep(10);
          }
          try {
            section.run();
          } finally {
            jedis.evalsha(release, 1, name, owner);
          }
        };
    return new LockClient(locking, null, jedis::close);
  }

  static LockClient scriptsOnJedis(int port) {
    RedisClient jedis = jedis(port);
    BareLock lock =
        new BareLock(
            new BareLock.Client() {
              @Override
              public String load(String source) {
                return jedis.scriptLoad(source);
              }

              @Override
              public Object run(String hash, String[] keys, String... args) {
                Object reply = jedis.evalsha(hash, List.of(keys), List.of(args));
                return reply instanceof List<?> list ? list.get(0) : reply;
              }
            });
    CompletableFuture<Integer> subscribed = new CompletableFuture<>();
    JedisPubSub subscription =
        new JedisPubSub() {
          @Override
          public void onSubscribe(String channel, int channels) {
            subscribed.complete(channels);
          }

          @Override
          public void onMessage(String channel, String message) {
            lock.hear(message);
          }
        };
    new Thread(() -> jedis.subscribe(subscription, lock.channel())).start();
    subscribed.join();
    return of(
        lock,
        () -> {
          subscription.unsubscribe();
          jedis.close();
        });
  }

  static LockClient scriptsOnLettuce(int port) {
    var lettuce = io.lettuce.core.RedisClient.create(RedisURI.create(Ports.HOST, port));
    var commands = lettuce.connect().async();
    BareLock lock =
        new BareLock(
            new BareLock.Client() {
              @Override
              public String load(String source) {
                return commands.scriptLoad(source).toCompletableFuture().join();
              }

              @Override
              public Object run(String hash, String[] keys, String... args) {
                var reply = commands.<List<?>>evalsha(hash, ScriptOutputType.MULTI, keys, args);
                return reply.toCompletableFuture().join().get(0);
              }
            });
    var subscription = lettuce.connectPubSub();
    subscription.addListener(
        new RedisPubSubAdapter<String, String>() {
          @Override
          public void message(String channel, String message) {
            lock.hear(message);
          }
        });
    subscription.sync().subscribe(lock.channel());
    return of(lock, lettuce::shutdown);
  }

  private static LockClient of(BareLock lock, Runnable shutDown) {
    Locking exclusive = (name, section) -> lock.withLock(name, 1, section);
    Kinds kinds =
        new Kinds(
            (name, section) -> lock.withLock(name, Integer.MAX_VALUE, section),
            exclusive,
            (name, section) -> lock.withLock(name, Use.PERMITS, section),
            (one, other, section) -> {
              boolean inOrder = one.compareTo(other) < 0;
              lock.withLock(
                  inOrder ? one : other, 1, () -> inner(exclusive, inOrder ? other : one, section));
            });
    return new LockClient(exclusive, kinds, shutDown);
  }

  private static void inner(Locking locking, String name, Runnable section) {
    try {
      locking.withLock(name, section);
    } catch (InterruptedException e) {
      throw new IllegalStateException("Nothing interrupts a race.", e);
    }
  }

  private static RedisClient jedis(int port) {
    ConnectionPoolConfig pool = new ConnectionPoolConfig();
    pool.setMaxTotal(CONNECTIONS);
    pool.setMaxIdle(CONNECTIONS);
    return RedisClient.builder().hostAndPort(Ports.HOST, port).poolConfig(pool).build();
  }
}
