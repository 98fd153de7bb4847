package io.github.batonlock.redis.tests;

import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.lock.RedisProvider;
import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A Redis client as an application would build it, with that client's default options. */
interface OwnClient extends AutoCloseable {
  /** A store on this client. */
  LockStore store();

  /** The application's own use of it. */
  String get(String key);

  @Override
  void close();

  /** Builds the client from a URL, so that whatever runs on a provider runs on it, the TCK too. */
  abstract class AsProvider implements RedisProvider {
    abstract OwnClient client(RedisSettings settings);

    @Override
    public LockStore open(RedisSettings settings) {
      OwnClient client = client(settings);
      try {
        return new ClosingBoth(client.store(), client);
      } catch (RuntimeException e) {
        client.close();
        throw e;
      }
    }
  }

  record ClosingBoth(LockStore store, OwnClient client) implements LockStore {
    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      return store.tryAcquire(name, owner, lease);
    }

    @Override
    public boolean renew(String name, String owner, Duration lease) {
      return store.renew(name, owner, lease);
    }

    @Override
    public boolean release(String name, String owner) {
      return store.release(name, owner);
    }

    @Override
    public <T> Optional<T> ability(Class<T> type) {
      return Abilities.forward(this, store, type, UnaryOperator.identity());
    }

    @Override
    public void close() {
      store.close();
      client.close();
    }
  }
}
