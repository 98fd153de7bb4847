package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ConnectionPool;
import io.github.batonlock.redis.internal.connection.Deadline;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Poller;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Listens for grants on one master. It subscribes when the first caller waits, and again if the
 * connection is lost. It only makes waiting fast: a waiter also finds its grant by asking again.
 */
final class GrantSubscription {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
  private static final Duration RETRY_REFUSED_AFTER = Duration.ofSeconds(30);

  private enum State {
    UNTRIED,
    UP,
    FAILED
  }

  private final Transport transport;
  private final Endpoint server;
  private final ConnectionPool pool;
  private final GrantDispatcher grants;
  private final Duration timeout;
  private final Poller poller = new Poller("redis-channel", CHECK_EVERY, this::check, this::drop);
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile State state = State.UNTRIED;

  /**
   * Each connection gets a new channel. A restart or a failover can bring back the places of
   * waiters that have left. If their channel still had a subscriber, each would be handed the lock.
   */
  private volatile String channel;

  // Only the poller's thread uses these.
  private @Nullable Subscriber subscriber;
  private @Nullable Deadline refusedUntil;

  GrantSubscription(
      Transport transport,
      Endpoint server,
      ConnectionPool pool,
      GrantDispatcher grants,
      Duration timeout) {
    this.transport = transport;
    this.server = server;
    this.pool = pool;
    this.grants = grants;
    this.timeout = timeout;
    this.channel = grants.newChannel();
  }

  String channel() {
    return channel;
  }

  /**
   * Whether a waiter should join the queue, which it should unless subscribing has failed. If that
   * has not been tried yet, this waits briefly for it, because a release skips a waiter whose
   * channel has no subscriber.
   */
  boolean isWorthQueueing(Deadline deadline) {
    if (state == State.UNTRIED) {
      var subscribed = poller.nextPoll();
      if (started.compareAndSet(false, true)) {
        poller.start();
      }
      deadline.dividedBy(4).awaitQuietly(subscribed);
    }
    return state != State.FAILED;
  }

  void close() {
    poller.stop();
  }

  private void check() {
    if (subscriber != null && !subscriber.isAlive()) {
      drop();
    }
    if (subscriber == null
        && !grants.isEmpty()
        && (refusedUntil == null || refusedUntil.hasPassed())) {
      subscribe();
    }
  }

  private void subscribe() {
    Subscriber fresh = new Subscriber();
    try {
      fresh.connection = transport.subscribe(server, channel, fresh::hear, fresh::end);
      subscriber = fresh;
      state = State.UP;
      grants.wakeAll(); // Waiters may have been skipped, or have missed a grant.
    } catch (IOException e) {
      state = State.FAILED;
      if (e instanceof ErrorReply error && !error.isTransient()) {
        if (refusedUntil == null) {
          Failures.LOG.log(
              Level.WARNING,
              "Cannot subscribe, so waiters poll and are not served in order. "
                  + Failures.of(server, e).getMessage());
        }
        refusedUntil = Deadline.after(RETRY_REFUSED_AFTER);
      }
    }
  }

  private void drop() {
    state = State.UNTRIED;
    channel = grants.newChannel();
    if (subscriber != null && subscriber.connection != null) {
      subscriber.connection.close();
    }
    subscriber = null;
  }

  private final class Subscriber {
    Transport.@Nullable Subscription connection;
    volatile boolean heard = true;
    volatile boolean ended;
    @Nullable Deadline echoDue;

    void hear(String message) {
      heard = true;
      grants.deliver(message);
    }

    void end() {
      ended = true;
      poller.wake();
    }

    /**
     * A connection can die without notice. So if nothing has been heard while callers wait, this
     * publishes a message to the channel, and expects to have heard it by a later check.
     */
    boolean isAlive() {
      if (ended) {
        return false;
      }
      if (heard) {
        heard = false;
        echoDue = null;
        return true;
      }
      return echoDue != null ? !echoDue.hasPassed() : grants.isEmpty() || askForEcho();
    }

    private boolean askForEcho() {
      try {
        List<String[]> publish = List.<String[]>of(new String[] {"PUBLISH", channel, "echo"});
        if (pool.exchange(publish, Deadline.after(timeout), true).all().get(0)
            instanceof Long receivers) {
          echoDue = Deadline.after(CHECK_EVERY);
          return receivers > 0;
        }
        return true; // The user may not publish, so assume that the connection is alive.
      } catch (IOException e) {
        return false;
      }
    }
  }
}
