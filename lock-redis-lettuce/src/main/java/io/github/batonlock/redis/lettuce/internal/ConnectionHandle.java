package io.github.batonlock.redis.lettuce.internal;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.api.StatefulConnection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A Lettuce connection that is closed for good at its first disconnect, even if its client would
 * reconnect. It is closed through its owner: itself, or the cluster connection that it came from.
 */
final class ConnectionHandle<C extends StatefulConnection<String, String>> {
  final C connection;
  final CompletableFuture<Void> whenClosed = new CompletableFuture<>();
  private final StatefulConnection<?, ?> owner;
  private final AtomicBoolean closed = new AtomicBoolean();

  ConnectionHandle(C connection, StatefulConnection<?, ?> owner) {
    this.connection = connection;
    this.owner = owner;
  }

  void closeOnDisconnect(Runnable then) {
    connection.addListener(
        new RedisConnectionStateListener() {
          @Override
          public void onRedisDisconnected(RedisChannelHandler<?, ?> handler) {
            close();
            then.run();
          }
        });
  }

  boolean isClosed() {
    return closed.get();
  }

  void close() {
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    if (owner instanceof RedisChannelHandler<?, ?> handler && handler.isClosed()) {
      // The client's shutdown has closed it. Closing it again would log a warning.
      whenClosed.complete(null);
    } else {
      var unused = owner.closeAsync().whenComplete((done, failure) -> whenClosed.complete(null));
    }
  }
}
