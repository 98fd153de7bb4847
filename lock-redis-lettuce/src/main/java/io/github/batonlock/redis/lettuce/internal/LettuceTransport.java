package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Transport;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/** The transport on Lettuce. */
final class LettuceTransport implements Transport {
  private final DedicatedClient client;
  private final Function<Endpoint, RedisURI> uris;
  private final Runnable onClose;
  private final Set<ConnectionHandle<?>> live = ConcurrentHashMap.newKeySet();

  LettuceTransport(DedicatedClient client, Function<Endpoint, RedisURI> uris, Runnable onClose) {
    this.client = client;
    this.uris = uris;
    this.onClose = onClose;
  }

  /** A transport that closes the sentinels' transport and the client along with itself. */
  static Transport owning(
      DedicatedClient client, Function<Endpoint, RedisURI> uris, Transport sentinels) {
    return new LettuceTransport(
        client,
        uris,
        () -> {
          sentinels.close();
          client.shutDown();
        });
  }

  @Override
  public CommandConnection connect(Endpoint server) throws IOException {
    return new LettuceConnection(open(RedisClient::connect, server, () -> {}));
  }

  @Override
  public Subscription subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    ConnectionHandle<StatefulRedisPubSubConnection<String, String>> handle =
        open(RedisClient::connectPubSub, server, onEnd);
    try {
      handle.connection.addListener(
          new RedisPubSubAdapter<String, String>() {
            @Override
            public void message(String from, String message) {
              onMessage.accept(message);
            }
          });
      Deadline.after(client.timeout).await(handle.connection.async().subscribe(channel));
      return handle::close;
    } catch (IOException | RuntimeException e) {
      handle.close();
      throw translate(e);
    }
  }

  @Override
  public boolean multiplexes() {
    return true;
  }

  /** Waits until the connections have closed. A client that shuts down sooner warns about each. */
  @Override
  public void close() {
    live.forEach(ConnectionHandle::close);
    Deadline deadline = Deadline.after(client.timeout);
    live.forEach(handle -> deadline.awaitQuietly(handle.whenClosed));
    onClose.run();
  }

  private <C extends StatefulConnection<String, String>> ConnectionHandle<C> open(
      BiFunction<RedisClient, RedisURI, C> how, Endpoint server, Runnable onEnd)
      throws IOException {
    try {
      ConnectionHandle<C> handle = new ConnectionHandle<>(client.connect(uris.apply(server), how));
      live.add(handle);
      var unused = handle.whenClosed.thenRun(() -> live.remove(handle));
      handle.closeOnDisconnect(onEnd);
      return handle;
    } catch (RuntimeException e) {
      throw translate(e);
    }
  }

  private static IOException translate(Exception failure) {
    var refused = Failures.causeOf(failure, RedisCommandExecutionException.class);
    return refused == null
        ? new IOException(failure)
        : new ErrorReply(String.valueOf(refused.getMessage()));
  }
}
