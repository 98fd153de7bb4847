package io.github.batonlock.redis.internal;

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
final class Subscription {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
  private static final Duration RETRY_REFUSED_AFTER = Duration.ofSeconds(30);

  private enum State {
    UNTRIED,
    UP,
    FAILED
  }

  private final Transport transport;
  private final Endpoint server;
  private final Lines lines;
  private final Inbox inbox;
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
  private @Nullable Listening listening;
  private @Nullable Deadline refusedUntil;

  Subscription(Transport transport, Endpoint server, Lines lines, Inbox inbox, Duration timeout) {
    this.transport = transport;
    this.server = server;
    this.lines = lines;
    this.inbox = inbox;
    this.timeout = timeout;
    this.channel = inbox.newChannel();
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
      var subscribed = poller.soon();
      if (started.compareAndSet(false, true)) {
        poller.start();
      }
      deadline.part(4).outlasts(subscribed);
    }
    return state != State.FAILED;
  }

  void close() {
    poller.stop();
  }

  private void check() {
    if (listening != null && !listening.isAlive()) {
      drop();
    }
    if (listening == null
        && !inbox.isEmpty()
        && (refusedUntil == null || refusedUntil.hasPassed())) {
      subscribe();
    }
  }

  private void subscribe() {
    Listening fresh = new Listening();
    try {
      fresh.connection = transport.subscribe(server, channel, fresh::hear, fresh::end);
      listening = fresh;
      state = State.UP;
      inbox.wakeAll(); // They may have been passed over, or have missed a grant.
    } catch (IOException e) {
      state = State.FAILED;
      if (e instanceof Refusal refusal && !refusal.mayPass()) {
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
    channel = inbox.newChannel();
    if (listening != null && listening.connection != null) {
      listening.connection.close();
    }
    listening = null;
  }

  private final class Listening {
    Transport.@Nullable Subscribed connection;
    volatile boolean heard = true;
    volatile boolean ended;
    @Nullable Deadline echoDue;

    void hear(String message) {
      heard = true;
      inbox.deliver(message);
    }

    void end() {
      ended = true;
      poller.nudge();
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
      return echoDue != null ? !echoDue.hasPassed() : inbox.isEmpty() || askForEcho();
    }

    private boolean askForEcho() {
      try {
        List<String[]> publish = List.<String[]>of(new String[] {"PUBLISH", channel, "echo"});
        if (lines.exchange(publish, Deadline.after(timeout)).all().get(0) instanceof Long hearers) {
          echoDue = Deadline.after(CHECK_EVERY);
          return hearers > 0;
        }
        return true; // Not allowed to publish, so there is no telling.
      } catch (IOException e) {
        return false;
      }
    }
  }
}
