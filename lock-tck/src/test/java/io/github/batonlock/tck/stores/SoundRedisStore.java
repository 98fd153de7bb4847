package io.github.batonlock.tck.stores;

import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;

/** A correct lock on Redis. Each {@link RedisLockVariant} changes one thing in it. */
class SoundRedisStore implements LockStore {
  static final AtomicLong COUNTER = new AtomicLong();
  static final String RENEW =
      "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('pexpire', KEYS[1], ARGV[2]) or 0";

  private static final String RELEASE =
      "return redis.call('get', KEYS[1]) == ARGV[1] and redis.call('del', KEYS[1]) or 0";
  private static final String ACQUIRE =
      """
      if (redis.call('get', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
      redis.call('set', KEYS[1], ARGV[1], 'px', ARGV[2])
      return redis.call('incr', 'tokens')""";

  private final URI server;
  private final Pooling pooling;
  private final Map<Object, Jedis> connections = new HashMap<>();
  private int commands;

  SoundRedisStore(URI server) {
    this.server = server;
    this.pooling =
        server.getFragment() == null
            ? Pooling.ONE_CONNECTION
            : Pooling.valueOf(server.getFragment());
  }

  int timeout() {
    return 2000;
  }

  Jedis connection() {
    return connections.computeIfAbsent(
        pooling.keyOf(commands++),
        key -> {
          Jedis fresh = new Jedis(server.getHost(), server.getPort(), timeout());
          fresh.ping(); // In place of a login.
          return fresh;
        });
  }

  void disconnect() {
    for (Jedis connection : connections.values()) {
      try {
        connection.close();
      } catch (JedisException alreadyClosed) {
        // It is gone either way.
      }
    }
    connections.clear();
  }

  RuntimeException failure(JedisException e) {
    return new StoreUnavailableException("Redis failed.", e);
  }

  synchronized <T> T send(Function<Jedis, T> command) {
    try {
      return command.apply(connection());
    } catch (JedisException e) {
      disconnect();
      throw failure(e);
    }
  }

  Attempt attempt(boolean won) {
    return won ? Attempt.granted(send(redis -> redis.incr("tokens"))) : Attempt.busy();
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    long token = script(ACQUIRE, name, owner, lease);
    return token > 0 ? Attempt.granted(token) : Attempt.busy();
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return script(RENEW, name, owner, lease) == 1;
  }

  @Override
  public boolean release(String name, String owner) {
    return script(RELEASE, name, owner, Duration.ZERO) == 1;
  }

  @Override
  public synchronized void close() {
    disconnect();
  }

  private long script(String lua, String name, String owner, Duration lease) {
    return (Long)
        send(
            redis ->
                redis.eval(lua, List.of(name), List.of(owner, String.valueOf(lease.toMillis()))));
  }
}
