package io.github.batonlock.tck.stores;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisException;

/** Locks that people write on Redis. Each is wrong, unless its comment says that it is correct. */
@SuppressWarnings({
  "ImmutableEnumChecker",
  "deprecation"
}) // SETNX is deprecated, for these reasons.
public enum RedisLockVariant {
  /** Correct, though it connects at once and fails the first call after a cut. */
  SOUND(SoundRedisStore::new),
  SETNX_WITHOUT_EXPIRY(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              return attempt(send(redis -> redis.setnx(name, owner)) == 1);
            }
          }),
  SETNX_THEN_EXPIRE(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              if (send(redis -> redis.setnx(name, owner)) == 0) {
                return super.tryAcquire(name, owner, lease);
              }
              send(redis -> redis.pexpire(name, lease.toMillis()));
              return attempt(true);
            }
          }),
  /** A pipeline is not a transaction. */
  SETNX_AND_EXPIRE_IN_ONE_WRITE(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              send(
                  redis -> {
                    try (Pipeline both = redis.pipelined()) {
                      both.setnx(name, owner);
                      return both.eval(
                          RENEW, List.of(name), List.of(owner, String.valueOf(lease.toMillis())));
                    }
                  });
              return super.tryAcquire(name, owner, lease);
            }
          }),
  SET_THEN_INCR(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              return attempt(super.tryAcquire(name, owner, lease).isGranted());
            }
          }),
  EXPIRE_EVEN_WHEN_SETNX_LOST(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              boolean won = send(redis -> redis.setnx(name, owner)) == 1;
              send(redis -> redis.pexpire(name, lease.toMillis()));
              return attempt(won);
            }
          }),
  PLAIN_DEL(
      server ->
          new SoundRedisStore(server) {
            @Override
            public boolean release(String name, String owner) {
              return send(redis -> redis.del(name)) == 1;
            }
          }),
  GET_THEN_DEL(
      server ->
          new SoundRedisStore(server) {
            @Override
            public boolean release(String name, String owner) {
              return owner.equals(send(redis -> redis.get(name)))
                  && send(redis -> redis.del(name)) == 1;
            }
          }),
  GET_THEN_EXPIRE(
      server ->
          new SoundRedisStore(server) {
            @Override
            public boolean renew(String name, String owner, Duration lease) {
              return owner.equals(send(redis -> redis.get(name)))
                  && send(redis -> redis.pexpire(name, lease.toMillis())) == 1;
            }
          }),
  RENEWAL_WITHOUT_OWNER_CHECK(
      server ->
          new SoundRedisStore(server) {
            @Override
            public boolean renew(String name, String owner, Duration lease) {
              return send(redis -> redis.pexpire(name, lease.toMillis())) == 1;
            }
          }),
  ERROR_AS_BUSY(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              try {
                return super.tryAcquire(name, owner, lease);
              } catch (LockStoreException e) {
                return Attempt.busy();
              }
            }
          }),
  ERROR_NOT_WRAPPED(
      server ->
          new SoundRedisStore(server) {
            @Override
            RuntimeException failure(JedisException e) {
              return e;
            }
          }),
  OUTAGE_AS_PERMANENT(
      server ->
          new SoundRedisStore(server) {
            @Override
            RuntimeException failure(JedisException e) {
              return new LockStoreException("Redis failed.", e);
            }
          }),
  NO_TIMEOUT(
      server ->
          new SoundRedisStore(server) {
            @Override
            int timeout() {
              return 0;
            }
          }),
  NO_RECONNECTION(
      server ->
          new SoundRedisStore(server) {
            boolean dead;

            @Override
            void disconnect() {
              dead = true;
            }

            @Override
            Jedis connection() {
              if (dead) {
                throw new JedisException("The connection is broken.");
              }
              return super.connection();
            }
          }),
  RELEASE_SENT_AGAIN(
      server ->
          new SoundRedisStore(server) {
            @Override
            public boolean release(String name, String owner) {
              try {
                return super.release(name, owner);
              } catch (LockStoreException e) {
                return super.release(name, owner);
              }
            }
          }),
  COUNTER_IN_THE_JVM(
      server ->
          new SoundRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease) {
              Attempt attempt = super.tryAcquire(name, owner, lease);
              return attempt.isGranted() ? Attempt.granted(COUNTER.incrementAndGet()) : attempt;
            }
          }),
  /** Correct, and it shares with no queue. */
  SOUND_SHARING(SharingRedisStore::new),
  READER_COUNTS_THEN_JOINS(
      server ->
          new SharingRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
              if (limit == 1) {
                return super.tryAcquire(name, owner, lease, limit);
              }
              return run("return others < lowest and 1 or 0", name, owner, lease, limit) == 1
                  ? Attempt.granted(run("return hold(limit)", name, owner, lease, limit))
                  : Attempt.busy();
            }
          }),
  READER_JOINS_THEN_EXPIRES(
      server ->
          new SharingRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
              Attempt attempt =
                  super.tryAcquire(name, owner, limit == 1 ? lease : Duration.ofDays(1), limit);
              renew(name, owner, lease);
              return attempt;
            }
          }),
  LAST_READER_COUNTS_THEN_DELETES(
      server ->
          new SharingRedisStore(server) {
            @Override
            public boolean release(String name, String owner) {
              return run("return own_limit and others or 1", name, owner, Duration.ZERO, 1) == 0
                  ? send(redis -> redis.del(name)) == 1
                  : super.release(name, owner);
            }
          }),
  RETRY_TAKES_A_SECOND_PERMIT(
      server ->
          new SharingRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
              try {
                return super.tryAcquire(name, owner, lease, limit);
              } catch (LockStoreException e) {
                super.tryAcquire(name, owner + " again", lease, limit);
                throw e;
              }
            }
          }),
  SHARED_ERROR_AS_BUSY(
      server ->
          new SharingRedisStore(server) {
            @Override
            public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
              try {
                return super.tryAcquire(name, owner, lease, limit);
              } catch (LockStoreException e) {
                if (limit == 1) {
                  throw e;
                }
                return Attempt.busy();
              }
            }
          }),
  /** Correct, but like TLS with a host name check it refuses any address but the server's own. */
  CHECKS_THE_ADDRESS(
      server -> {
        if (!server.getAuthority().equals(server.getQuery())) {
          throw new LockStoreException("The certificate is for another host.", null);
        }
        return new SoundRedisStore(server);
      }),
  /** Correct, but like a Cluster client it takes the URL only as a way to find the server. */
  CONNECTS_ELSEWHERE(server -> new SoundRedisStore(URI.create("wrong://" + server.getQuery())));

  private final Function<URI, SoundRedisStore> stores;

  RedisLockVariant(Function<URI, SoundRedisStore> stores) {
    this.stores = stores;
  }

  public LockStore open(URI server) {
    SoundRedisStore store = stores.apply(server);
    store.send(Jedis::ping);
    return "unreadable".equals(server.getQuery()) ? new UnreadableStore(store) : store;
  }
}
