package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * The connections to one server that callers share. If the transport multiplexes, one connection
 * serves all callers. Otherwise each call borrows one, and they connect only as they are needed.
 */
public final class ConnectionPool {
  private static final int POOL_SIZE = 32;

  /** The connections that only urgent calls may use, so that they never wait behind the others. */
  private static final int RESERVED = 4;

  private final boolean pooled;
  private final List<ReconnectingConnection> all;
  private final Deque<ReconnectingConnection> idle;
  private final Semaphore permits = new Semaphore(POOL_SIZE, true);
  private final Semaphore ordinaryPermits = new Semaphore(POOL_SIZE - RESERVED, true);

  public ConnectionPool(Transport transport, Endpoint server, RedisOptions options) {
    pooled = !isMultiplexed(transport, options);
    all =
        Stream.generate(() -> new ReconnectingConnection(transport, server, options.timeout()))
            .limit(pooled ? POOL_SIZE : 1)
            .toList();
    idle = new ConcurrentLinkedDeque<>(all);
  }

  /** WAIT blocks its connection, so with replicas even a multiplexing client needs a pool. */
  public static boolean isMultiplexed(Transport transport, RedisOptions options) {
    return transport.multiplexes() && options.replicas() == 0;
  }

  public Replies exchange(List<String[]> commands, Deadline deadline, boolean urgent)
      throws IOException {
    if (!pooled) {
      return all.get(0).exchange(commands, deadline);
    }
    if (urgent) {
      return borrowFor(commands, deadline);
    }
    deadline.acquire(ordinaryPermits);
    try {
      return borrowFor(commands, deadline);
    } finally {
      ordinaryPermits.release();
    }
  }

  private Replies borrowFor(List<String[]> commands, Deadline deadline) throws IOException {
    deadline.acquire(permits);
    ReconnectingConnection connection = idle.removeFirst();
    try {
      Replies replies = connection.exchange(commands, deadline);
      if (replies.repeated()) {
        disconnect(); // What broke this connection has probably broken the idle ones too.
      }
      return replies;
    } finally {
      idle.addFirst(connection);
      permits.release();
    }
  }

  /** Drops every connection that no caller has borrowed. */
  public void disconnect() {
    idle.forEach(ReconnectingConnection::disconnect);
  }

  public void close() {
    all.forEach(ReconnectingConnection::close);
  }
}
