package io.github.batonlock.redis.jedis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import redis.clients.jedis.BinaryJedisPubSub;
import redis.clients.jedis.Connection;

/** A thread that reads one subscribed connection. Only closing the socket can stop it. */
final class JedisSubscription extends BinaryJedisPubSub implements Transport.Subscription {
  private final Connection connection;
  private final Consumer<String> onMessage;
  private final CompletableFuture<Void> confirmed = new CompletableFuture<>();

  JedisSubscription(Connection connection, Consumer<String> onMessage) {
    this.connection = connection;
    this.onMessage = onMessage;
  }

  void start(String channel, Runnable onEnd, Deadline deadline) throws IOException {
    Threads.daemon("redis-subscriber", () -> read(channel, onEnd)).start();
    try {
      deadline.await(confirmed);
    } catch (IOException e) {
      confirmed.cancel(false);
      close();
      throw e;
    }
  }

  @Override
  public void onSubscribe(byte[] channel, int count) {
    if (!confirmed.complete(null)) {
      // start() timed out and closed the connection before this thread began to read. Jedis has
      // reopened it since.
      close();
    }
  }

  @Override
  public void onMessage(byte[] channel, byte[] message) {
    onMessage.accept(new String(message, UTF_8));
  }

  @Override
  public void close() {
    JedisTransport.disconnect(connection);
  }

  private void read(String channel, Runnable onEnd) {
    try {
      if (!confirmed.isDone()) { // Or start() has given up, and Jedis would connect again.
        proceed(connection, channel.getBytes(UTF_8));
      }
    } catch (RuntimeException e) {
      confirmed.completeExceptionally(JedisTransport.translate(e));
    } finally {
      close();
      if (!confirmed.isCompletedExceptionally()) {
        onEnd.run();
      }
    }
  }
}
