package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Picks the connection of a pool that a caller gets, and keeps callers from all connecting at once
 * after a failure or a failover.
 *
 * <p>Dozens of TLS handshakes can slow each other until all time out, and then all would start
 * again. So for a while after either, only two callers may be connecting, and one more for each
 * connection that works. The others get the next connection that comes back. Urgent callers are
 * counted apart, so that ordinary callers who are connecting cannot keep them waiting.
 */
final class Lender {
  private static final int FIRST_CONNECTS = 2;
  private static final Duration CAREFUL_FOR = Duration.ofSeconds(10);

  private final List<ReconnectingConnection> all;

  // All of the following are guarded by this object.

  /** The latest comes first, so that an attempt to connect that outlasted its caller is used. */
  private final Deque<ReconnectingConnection> idle;

  private final Connecting ordinary = new Connecting();
  private final Connecting urgent = new Connecting();
  private @Nullable CompletableFuture<Void> nextChance;
  private Deadline carefulUntil = Deadline.after(Duration.ZERO);

  private static final class Connecting {
    int callers;
  }

  /** A connection that one caller has, until it closes this. */
  final class Loan implements AutoCloseable {
    private final ReconnectingConnection connection;
    private final @Nullable Connecting countedIn;

    private Loan(ReconnectingConnection connection, @Nullable Connecting countedIn) {
      this.connection = connection;
      this.countedIn = countedIn;
    }

    Replies exchange(List<String[]> commands, Deadline deadline) throws IOException {
      try {
        Replies replies = connection.exchange(commands, deadline);
        if (replies.repeated()) {
          noteFailure(this);
        }
        return replies;
      } catch (IOException e) {
        noteFailure(this);
        throw e;
      }
    }

    @Override
    public void close() {
      takeBack(this);
    }
  }

  Lender(List<ReconnectingConnection> all) {
    this.all = all;
    this.idle = new ArrayDeque<>(all);
  }

  /**
   * Waits for half of the time at most. A request with hardly any time left would break the
   * connection that it got. The pool sees to it that there are no more callers than connections.
   */
  Loan borrow(Deadline deadline, boolean isUrgent) throws IOException {
    Deadline halfway = deadline.dividedBy(2);
    while (true) {
      CompletableFuture<Void> chance;
      synchronized (this) {
        Loan loan = lend(isUrgent ? urgent : ordinary);
        if (loan != null) {
          return loan;
        }
        if (nextChance == null) {
          nextChance = new CompletableFuture<>();
        }
        chance = nextChance;
      }
      halfway.await(chance);
    }
  }

  synchronized void disconnectIdle() {
    idle.forEach(ReconnectingConnection::disconnect);
  }

  synchronized void beCareful() {
    carefulUntil = Deadline.after(CAREFUL_FOR);
  }

  private synchronized void noteFailure(Loan loan) {
    beCareful();
    if (loan.countedIn == null) {
      // It had worked, so the others that seem to work have probably died too. Each would cost a
      // call. Attempts to connect are left running.
      idle.stream()
          .filter(ReconnectingConnection::isWorking)
          .forEach(ReconnectingConnection::disconnect);
    }
  }

  private @Nullable Loan lend(Connecting connecting) {
    for (Iterator<ReconnectingConnection> each = idle.iterator(); each.hasNext(); ) {
      ReconnectingConnection connection = each.next();
      if (connection.isWorking()) {
        each.remove();
        return new Loan(connection, null);
      }
    }
    if (!carefulUntil.hasPassed() && connecting.callers >= FIRST_CONNECTS + countWorking()) {
      return null;
    }
    connecting.callers++;
    return new Loan(idle.removeFirst(), connecting);
  }

  private long countWorking() {
    return all.stream().filter(ReconnectingConnection::isWorking).count();
  }

  private synchronized void takeBack(Loan loan) {
    idle.addFirst(loan.connection);
    if (loan.countedIn != null) {
      loan.countedIn.callers--;
    }
    if (nextChance != null) {
      nextChance.complete(null);
      nextChance = null;
    }
  }
}
