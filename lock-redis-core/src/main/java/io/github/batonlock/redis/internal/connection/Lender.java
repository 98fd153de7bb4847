package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Picks the connection of a pool that a caller gets, and keeps callers from all connecting at once.
 *
 * <p>After an outage, dozens of TLS handshakes could slow each other until all time out, and then
 * all would start again. So only two callers may be connecting, and one more for each connection
 * that works. The others get the next connection that comes back. Urgent callers are counted apart,
 * so that they wait for nobody else's handshake.
 */
final class Lender {
  private static final int FIRST_CONNECTS = 2;

  private final List<ReconnectingConnection> all;

  // All of the following are guarded by this object.

  /** The latest comes first, so that an attempt to connect that outlasted its caller is used. */
  private final Deque<ReconnectingConnection> idle;

  private final Connecting ordinary = new Connecting();
  private final Connecting urgent = new Connecting();
  private @Nullable CompletableFuture<Void> nextChance;

  private static final class Connecting {
    int callers;
  }

  /** A connection that one caller has, until it closes this. */
  final class Loan implements AutoCloseable {
    final ReconnectingConnection connection;
    private final @Nullable Connecting countedIn;

    private Loan(ReconnectingConnection connection, @Nullable Connecting countedIn) {
      this.connection = connection;
      this.countedIn = countedIn;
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

  /** The pool sees to it that there are no more callers than connections. */
  Loan borrow(Deadline deadline, boolean isUrgent) throws IOException {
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
      deadline.await(chance);
    }
  }

  synchronized List<ReconnectingConnection> idle() {
    return List.copyOf(idle);
  }

  private @Nullable Loan lend(Connecting connecting) {
    for (Iterator<ReconnectingConnection> each = idle.iterator(); each.hasNext(); ) {
      ReconnectingConnection connection = each.next();
      if (connection.isWorking()) {
        each.remove();
        return new Loan(connection, null);
      }
    }
    long working = all.stream().filter(ReconnectingConnection::isWorking).count();
    if (connecting.callers >= FIRST_CONNECTS + working) {
      return null;
    }
    connecting.callers++;
    return new Loan(idle.removeFirst(), connecting);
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
