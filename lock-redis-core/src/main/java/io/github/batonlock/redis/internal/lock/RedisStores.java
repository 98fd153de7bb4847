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

/** Opens a store on a client's transport, which the store then closes. */
public final class RedisStores {
  private RedisStores() {}

  /** {@code sentinels} reaches the sentinels, with their credentials, and needs no closing. */
  public static LockStore open(RedisSettings settings, Transport transport, Transport sentinels) {
    List<Endpoint> endpoints = settings.endpoints();
    RedisOptions options = settings.options();
    return switch (settings.kind()) {
      case STANDALONE -> single(transport, () -> endpoints.get(0), options);
      case SENTINEL -> sentinel(transport, sentinels, endpoints, settings.masterName(), options);
      case CLUSTER -> cluster(transport, () -> endpoints, options);
    };
  }

  /** {@code master} does not block. */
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
