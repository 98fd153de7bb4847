package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ConnectionPool;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Poller;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Listens for grants on one master. It subscribes when the first caller waits, and again if the
 * connection is lost. It only makes waiting fast: a waiter also finds its grant by asking again.
 *
 * <p>If it cannot subscribe, or scripts cannot publish, waiters poll and it tries again later.
 */
final class GrantSubscription {
  private static final Duration CHECK_EVERY = Duration.ofSeconds(1);
  private static final Duration RETRY_REFUSED_AFTER = Duration.ofSeconds(30);

  private enum State {
    UNTRIED,
    UP,
    /** It was up, and its connection has ended. */
    LOST,
    FAILED
  }

  private final Transport transport;
  private final Endpoint server;
  private final ConnectionPool pool;
  private final GrantDispatcher grants;
  private final Duration timeout;
  private final Poller poller = new Poller("redis-channel", CHECK_EVERY, this::check, this::drop);
  private final AtomicBoolean started = new AtomicBoolean();
  private final AtomicBoolean untold = new AtomicBoolean();
  private volatile State state = State.UNTRIED;

  /** A lock on this master. A cluster runs the probe only where its key is. */
  private volatile @Nullable Keys latestLock;

  /**
   * Each connection gets a new channel. A restart or a failover can bring back the places of
   * waiters that have left. If their channel still had a subscriber, each would be handed the lock.
   *
   * <p>It also changes just before it is subscribed to. JVMs that are restored from one snapshot
   * would otherwise share it, and each would keep the other's grants in the replies to its
   * releases.
   */
  private volatile String channel;

  // Only the poller's thread uses these.
  private @Nullable Subscriber subscriber;
  private Deadline retryAt = Deadline.after(Duration.ZERO);
  private int failuresInARow;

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
   * Whether a waiter can expect to be told of its grant. If subscribing has not been tried yet,
   * this waits briefly for it, because a release skips a waiter whose channel has no subscriber.
   *
   * <p>If that is too slow, the waiter polls meanwhile: its user may have no right to queue. While
   * a lost subscription is being replaced, the waiter keeps its place instead.
   */
  boolean canTell(Keys lock, Deadline deadline) {
    latestLock = lock;
    if (state == State.UNTRIED || state == State.LOST) {
      var subscribed = poller.nextPoll();
      if (started.compareAndSet(false, true)) {
        poller.start();
      }
      deadline.dividedBy(4).awaitQuietly(subscribed);
    }
    State now = state;
    return now == State.UP || now == State.LOST;
  }

  /** A script could not publish a grant to a waiter here. It may have been another user's. */
  void grantWasUntold() {
    untold.set(true);
    poller.wake();
  }

  void close() {
    poller.stop();
  }

  private void check() {
    if (untold.getAndSet(false) && subscriber != null) {
      giveUp("publish", "a node that handed a lock to this one was not allowed to");
    }
    if (subscriber != null && !subscriber.isAlive()) {
      state = State.LOST;
      drop();
    }
    if (subscriber == null && !grants.isEmpty() && retryAt.hasPassed()) {
      subscribe();
    }
  }

  private void subscribe() {
    channel = grants.newChannel();
    Subscriber fresh = new Subscriber();
    try {
      fresh.connection = transport.subscribe(server, channel, fresh::hear, fresh::end);
    } catch (IOException e) {
      if (e instanceof ErrorReply error && !error.isTransient()) {
        giveUp("subscribe", error.getMessage());
      } else {
        failed("subscribe", Failures.rootCause(e).toString(), probe() != null);
      }
      return;
    }
    subscriber = fresh;
    Object reached = probe();
    if (reached instanceof String refusal) {
      giveUp("publish", refusal);
    } else if (Long.valueOf(0).equals(reached)) {
      failed("publish", "a script does not reach this node's subscription", true);
    } else {
      state = State.UP;
      failuresInARow = 0;
      grants.wakeAll(); // Waiters may have been skipped, or have missed a grant.
    }
  }

  /** The reply of {@code probe.lua}, or why it is refused. Null if Redis cannot answer just now. */
  private @Nullable Object probe() {
    String[] script = Script.PROBE.command(false, Objects.requireNonNull(latestLock), channel);
    try {
      Object reply = send(script);
      if (reply instanceof ErrorReply error) {
        return error.isTransient() ? null : error.getMessage();
      }
      return reply;
    } catch (IOException e) {
      return null;
    }
  }

  /**
   * A client's refusal, or a proxy that hangs up, looks like an outage. It is none if it happens
   * twice in a row while Redis runs scripts.
   */
  private void failed(String action, String cause, boolean redisAnswers) {
    failuresInARow = redisAnswers ? failuresInARow + 1 : 0;
    if (failuresInARow >= 2) {
      giveUp(action, cause);
      return;
    }
    state = State.FAILED;
    drop();
    if (redisAnswers) {
      poller.wake();
    }
  }

  private void giveUp(String action, String cause) {
    state = State.FAILED;
    retryAt = Deadline.after(RETRY_REFUSED_AFTER);
    drop();
    grants.warnOnce(
        "Cannot %s, so waiters poll Redis at %s (%s).".formatted(action, server, cause));
    grants.wakeAll(); // Those in the queue would not ask again for a second.
  }

  private Object send(String... command) throws IOException {
    return pool.exchange(List.<String[]>of(command), Deadline.after(timeout), true).all().get(0);
  }

  private void drop() {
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
        if (send("PUBLISH", channel, "echo") instanceof Long receivers) {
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
