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
 * Keeps the store's channel subscribed on one master, from the first wait on. It only makes waits
 * fast: a waiter finds any grant by asking again.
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
   * New for each connection. A restart or a failover can bring back places whose waiters have left,
   * and each would be handed the lock if its channel still had a subscriber.
   */
  private volatile String channel;

  // The poller's own.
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
   * Whether a waiter should queue. The first waits a moment for the subscription, without which a
   * release would take it for dead.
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
      grants.wakeAll(); // They may have been passed over, or have missed a grant.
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

    /** A connection can die silently, so a quiet one must echo a message while anyone waits. */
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
        if (pool.exchange(publish, Deadline.after(timeout)).all().get(0)
            instanceof Long receivers) {
          echoDue = Deadline.after(CHECK_EVERY);
          return receivers > 0;
        }
        return true; // Not allowed to publish, so there is no telling.
      } catch (IOException e) {
        return false;
      }
    }
  }
}
