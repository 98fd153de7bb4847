package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ConnectionPool;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.topology.Topology;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A store's connections to one master. None connects or starts a thread before it is used. */
final class MasterConnections {
  final Endpoint server;
  final ConnectionPool pool;
  final RenewalPipeline renewals;
  final GrantSubscription subscription;

  /**
   * The scripts that the server is thought to have. Those are sent by hash and the others in full,
   * so even a script's first call takes only one request.
   */
  final Set<Script> cachedScripts = ConcurrentHashMap.newKeySet();

  MasterConnections(
      Transport transport,
      Endpoint server,
      RedisOptions options,
      GrantDispatcher grants,
      Topology topology) {
    this.server = server;
    this.pool = new ConnectionPool(transport, server, options);
    this.renewals = new RenewalPipeline(transport, server, options, topology);
    this.subscription = new GrantSubscription(transport, server, pool, grants, options.timeout());
  }

  void close() {
    subscription.close();
    renewals.close();
    pool.close();
  }
}
