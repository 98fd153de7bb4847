package io.github.batonlock.redis.lettuce.internal;

import static io.lettuce.core.codec.StringCodec.UTF8;

import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.Deadline;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Transport;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import io.lettuce.core.pubsub.StatefulRedisPubSubConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;

/** The transport on Lettuce, for Baton's own client or an application's. */
final class LettuceTransport implements Transport {
  private final Function<Endpoint, ConnectionHandle<StatefulRedisConnection<String, String>>> plain;
  private final Function<Endpoint, ConnectionHandle<StatefulRedisPubSubConnection<String, String>>>
      pubSub;
  private final Duration timeout;
  private final Runnable onClose;
  private final Set<ConnectionHandle<?>> live = ConcurrentHashMap.newKeySet();

  LettuceTransport(
      Function<Endpoint, ConnectionHandle<StatefulRedisConnection<String, String>>> plain,
      Function<Endpoint, ConnectionHandle<StatefulRedisPubSubConnection<String, String>>> pubSub,
      Duration timeout,
      Runnable onClose) {
    this.plain = plain;
    this.pubSub = pubSub;
    this.timeout = timeout;
    this.onClose = onClose;
  }

  static Transport direct(
      RedisClient client, Function<Endpoint, RedisURI> uris, Duration timeout, Runnable onClose) {
    return new LettuceTransport(
        uris.andThen(uri -> client.connect(UTF8, uri))
            .andThen(made -> new ConnectionHandle<>(made, made)),
        uris.andThen(uri -> client.connectPubSub(UTF8, uri))
            .andThen(made -> new ConnectionHandle<>(made, made)),
        timeout,
        onClose);
  }

  @Override
  public CommandConnection connect(Endpoint server) throws IOException {
    return new LettuceConnection(open(plain, server, () -> {}));
  }

  @Override
  public Subscription subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    ConnectionHandle<StatefulRedisPubSubConnection<String, String>> handle =
        open(pubSub, server, onEnd);
    try {
      handle.connection.addListener(
          new RedisPubSubAdapter<String, String>() {
            @Override
            public void message(String from, String message) {
              onMessage.accept(message);
            }
          });
      Deadline.after(timeout).await(handle.connection.async().subscribe(channel));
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
    Deadline deadline = Deadline.after(timeout);
    live.forEach(handle -> deadline.awaitQuietly(handle.whenClosed));
    onClose.run();
  }

  private <C extends StatefulConnection<String, String>> ConnectionHandle<C> open(
      Function<Endpoint, ConnectionHandle<C>> connections, Endpoint server, Runnable onEnd)
      throws IOException {
    try {
      ConnectionHandle<C> handle = connections.apply(server);
      live.add(handle);
      var unused = handle.whenClosed.thenRun(() -> live.remove(handle));
      handle.closeOnDisconnect(onEnd);
      return handle;
    } catch (RuntimeException e) {
      throw translate(e);
    }
  }

  private static IOException translate(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RedisCommandExecutionException refused) {
        return new ErrorReply(String.valueOf(refused.getMessage()));
      }
    }
    return new IOException(failure);
  }
}
