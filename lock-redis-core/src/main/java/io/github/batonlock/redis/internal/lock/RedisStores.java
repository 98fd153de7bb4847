package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.topology.ClusterMap;
import io.github.batonlock.redis.internal.topology.Sentinels;
import io.github.batonlock.redis.internal.topology.Topology;
import io.github.batonlock.spi.LockStore;
import java.util.List;
import java.util.function.Supplier;

/** Opens a store on a client's transport. Closing the store closes the transport. */
public final class RedisStores {
  private RedisStores() {}

  /** {@code sentinels} connects with the sentinels' credentials. The store does not close it. */
  public static LockStore open(RedisSettings settings, Transport transport, Transport sentinels) {
    List<Endpoint> endpoints = settings.endpoints();
    RedisOptions options = settings.options();
    return switch (settings.kind()) {
      case STANDALONE -> single(transport, () -> endpoints.get(0), options);
      case SENTINEL -> sentinel(transport, sentinels, endpoints, settings.masterName(), options);
      case CLUSTER -> cluster(transport, () -> endpoints, options);
    };
  }

  /** {@code master} is asked on every call, so it must not block. */
  public static LockStore single(
      Transport transport, Supplier<Endpoint> master, RedisOptions options) {
    return RedisStore.open(transport, Topology.single(master), options);
  }

  public static LockStore sentinel(
      Transport transport,
      Transport sentinels,
      List<Endpoint> addresses,
      String masterName,
      RedisOptions options) {
    return RedisStore.open(
        transport, new Sentinels(sentinels, addresses, masterName, options.timeout()), options);
  }

  /** {@code seeds} may block and throw. */
  public static LockStore cluster(
      Transport transport, Supplier<List<Endpoint>> seeds, RedisOptions options) {
    return RedisStore.open(transport, new ClusterMap(transport, seeds, options.timeout()), options);
  }
}
