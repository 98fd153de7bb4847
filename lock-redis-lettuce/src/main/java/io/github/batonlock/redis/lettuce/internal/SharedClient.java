package io.github.batonlock.redis.lettuce.internal;

import static io.lettuce.core.codec.StringCodec.UTF8;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.lock.RedisStores;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Opens a store on an application's Lettuce client. The client only makes connections to single
 * servers. The store follows the sentinels or the cluster itself.
 */
public final class SharedClient {
  private SharedClient() {}

  public static LockStore open(RedisClient client, RedisURI uri, RedisOptions options) {
    Objects.requireNonNull(client, "client");
    if (uri.getSentinels().isEmpty()) {
      RedisURI server = RedisURI.builder(uri).withTimeout(options.timeout()).build();
      return RedisStores.single(
          direct(client, any -> server, options), () -> endpoint(uri), options);
    }
    Map<Endpoint, RedisURI> sentinels = new LinkedHashMap<>();
    uri.getSentinels().forEach(sentinel -> sentinels.put(endpoint(sentinel), sentinel));
    return RedisStores.sentinel(
        direct(
            client,
            master -> like(uri, master, options).withDatabase(uri.getDatabase()).build(),
            options),
        direct(
            client,
            at -> like(Objects.requireNonNull(sentinels.get(at)), at, options).build(),
            options),
        List.copyOf(sentinels.keySet()),
        uri.getSentinelMasterId(),
        options);
  }

  public static LockStore open(RedisClusterClient client, RedisOptions options) {
    Objects.requireNonNull(client, "client");
    Transport transport =
        new LettuceTransport(
            at ->
                node(
                    client,
                    () -> client.connect(UTF8),
                    all -> all.getConnection(at.host(), at.port())),
            at ->
                node(
                    client,
                    () -> client.connectPubSub(UTF8),
                    all -> all.getConnection(at.host(), at.port())),
            options.timeout(),
            () -> {});
    return RedisStores.cluster(
        transport,
        () -> client.getPartitions().stream().map(node -> endpoint(node.getUri())).toList(),
        options);
  }

  /**
   * Connects to one node. Lettuce allows closing that connection only through the cluster
   * connection that it came from, so each gets a cluster connection of its own.
   */
  private static <W extends StatefulConnection<?, ?>, C extends StatefulConnection<String, String>>
      ConnectionHandle<C> node(
          RedisClusterClient client, Supplier<W> connect, Function<W, C> pick) {
    W whole = connect.get();
    try {
      return new ConnectionHandle<>(pick.apply(whole), whole);
    } catch (RuntimeException e) {
      var unusedClose = whole.closeAsync();
      // The client refuses to connect to a node that it does not know yet.
      var unusedRefresh = client.refreshPartitionsAsync();
      throw e;
    }
  }

  private static Transport direct(
      RedisClient client, Function<Endpoint, RedisURI> uris, RedisOptions options) {
    return LettuceTransport.direct(client, uris, options.timeout(), () -> {});
  }

  private static RedisURI.Builder like(RedisURI model, Endpoint server, RedisOptions options) {
    return RedisURI.Builder.redis(server.host(), server.port())
        .withSsl(model)
        .withAuthentication(model)
        .withTimeout(options.timeout());
  }

  private static Endpoint endpoint(RedisURI uri) {
    return new Endpoint(Objects.requireNonNullElse(uri.getHost(), uri.getSocket()), uri.getPort());
  }
}
