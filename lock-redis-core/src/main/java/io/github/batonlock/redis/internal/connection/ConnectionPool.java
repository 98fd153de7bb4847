package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** The lines to one server that callers share: one for all, or a pool that dials as needed. */
public final class ConnectionPool {
  private static final int POOL_SIZE = 32;

  private final boolean pooled;
  private final List<ReconnectingConnection> all;
  private final Deque<ReconnectingConnection> idle;
  private final Semaphore permits = new Semaphore(POOL_SIZE, true);

  public ConnectionPool(Transport transport, Endpoint server, RedisOptions options) {
    // WAIT blocks its connection, and would hold up everyone who shares it.
    pooled = !transport.multiplexes() || options.replicas() > 0;
    all =
        Stream.generate(() -> new ReconnectingConnection(transport, server, options.timeout()))
            .limit(pooled ? POOL_SIZE : 1)
            .toList();
    idle = new ConcurrentLinkedDeque<>(all);
  }

  public Replies exchange(List<String[]> commands, Deadline deadline) throws IOException {
    if (!pooled) {
      return all.get(0).exchange(commands, deadline);
    }
    deadline.acquire(permits);
    ReconnectingConnection connection = idle.removeFirst();
    try {
      Replies replies = connection.exchange(commands, deadline);
      if (replies.repeated()) {
        disconnect(); // Whatever killed this link has most likely killed the idle ones too.
      }
      return replies;
    } finally {
      idle.addFirst(connection);
      permits.release();
    }
  }

  /** Drops the links that no one caller has to itself. */
  public void disconnect() {
    idle.forEach(ReconnectingConnection::disconnect);
  }

  public void close() {
    all.forEach(ReconnectingConnection::close);
  }
}
