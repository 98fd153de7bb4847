package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/**
 * The connections to one server that callers share. If the transport multiplexes, one connection
 * serves all callers. Otherwise each call borrows one, and they connect only as they are needed.
 */
public final class ConnectionPool {
  private static final int POOL_SIZE = 32;

  /** The rest are for urgent calls only, so that those never wait behind the others. */
  public static final int FOR_ORDINARY_CALLS = POOL_SIZE - 4;

  private final boolean pooled;
  private final List<ReconnectingConnection> all;
  private final Lender lender;
  private final Semaphore permits = new Semaphore(POOL_SIZE, true);
  private final Semaphore ordinaryPermits = new Semaphore(FOR_ORDINARY_CALLS, true);

  public ConnectionPool(Transport transport, Endpoint server, RedisOptions options) {
    pooled = !isMultiplexed(transport, options);
    all =
        Stream.generate(() -> new ReconnectingConnection(transport, server, options.timeout()))
            .limit(pooled ? POOL_SIZE : 1)
            .toList();
    lender = new Lender(all);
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
      return borrowFor(commands, deadline, true);
    }
    deadline.acquire(ordinaryPermits);
    try {
      return borrowFor(commands, deadline, false);
    } finally {
      ordinaryPermits.release();
    }
  }

  private Replies borrowFor(List<String[]> commands, Deadline deadline, boolean urgent)
      throws IOException {
    deadline.acquire(permits);
    try (Lender.Loan loan = lender.borrow(deadline, urgent)) {
      return loan.exchange(commands, deadline);
    } finally {
      permits.release();
    }
  }

  /** For a while, lets only a few callers connect at a time. See {@link Lender}. */
  public void connectGradually() {
    lender.beCareful();
  }

  /** Drops every connection that no caller has borrowed. They connect again gradually. */
  public void disconnect() {
    connectGradually();
    lender.disconnectIdle();
  }

  public void close() {
    all.forEach(ReconnectingConnection::close);
  }
}
