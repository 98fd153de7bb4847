package io.github.batonlock.redis.lettuce.internal;

import static io.lettuce.core.codec.StringCodec.UTF8;

import io.github.batonlock.redis.internal.Deadline;
import io.github.batonlock.redis.internal.Endpoint;
import io.github.batonlock.redis.internal.Refusal;
import io.github.batonlock.redis.internal.Transport;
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

/** Links and subscriptions on Lettuce connections, wherever those come from. */
final class LettuceTransport implements Transport {
  private final Function<Endpoint, Opened<StatefulRedisConnection<String, String>>> plain;
  private final Function<Endpoint, Opened<StatefulRedisPubSubConnection<String, String>>> pubSub;
  private final Duration timeout;
  private final Runnable onClose;
  private final Set<Opened<?>> live = ConcurrentHashMap.newKeySet();

  LettuceTransport(
      Function<Endpoint, Opened<StatefulRedisConnection<String, String>>> plain,
      Function<Endpoint, Opened<StatefulRedisPubSubConnection<String, String>>> pubSub,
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
        uris.andThen(uri -> client.connect(UTF8, uri)).andThen(made -> new Opened<>(made, made)),
        uris.andThen(uri -> client.connectPubSub(UTF8, uri))
            .andThen(made -> new Opened<>(made, made)),
        timeout,
        onClose);
  }

  @Override
  public Link connect(Endpoint server) throws IOException {
    return new LettuceLink(open(plain, server, () -> {}));
  }

  @Override
  public Subscribed subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    Opened<StatefulRedisPubSubConnection<String, String>> opened = open(pubSub, server, onEnd);
    try {
      opened.connection.addListener(
          new RedisPubSubAdapter<String, String>() {
            @Override
            public void message(String from, String message) {
              onMessage.accept(message);
            }
          });
      Deadline.after(timeout).await(opened.connection.async().subscribe(channel));
      return opened::close;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw translate(e);
    }
  }

  @Override
  public boolean multiplexes() {
    return true;
  }

  /** Waits for the connections, since a client that shuts down warns of each half-closed one. */
  @Override
  public void close() {
    live.forEach(Opened::close);
    Deadline deadline = Deadline.after(timeout);
    live.forEach(opened -> deadline.outlasts(opened.gone));
    onClose.run();
  }

  private <C extends StatefulConnection<String, String>> Opened<C> open(
      Function<Endpoint, Opened<C>> connections, Endpoint server, Runnable onEnd)
      throws IOException {
    try {
      Opened<C> opened = connections.apply(server);
      live.add(opened);
      var unused = opened.gone.thenRun(() -> live.remove(opened));
      opened.closeOnDisconnect(onEnd);
      return opened;
    } catch (RuntimeException e) {
      throw translate(e);
    }
  }

  private static IOException translate(Exception failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof RedisCommandExecutionException refused) {
        return new Refusal(String.valueOf(refused.getMessage()));
      }
    }
    return new IOException(failure);
  }
}
