package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs when a store opens. It tries the credentials, and warns once if Redis may evict locks. */
final class StartupCheck {
  private static final List<String[]> INFO = List.<String[]>of(new String[] {"INFO", "memory"});
  private static final Pattern EVICTS = Pattern.compile("maxmemory_policy:((?!noeviction)[\\w-]+)");

  private final Router router;
  private final RedisOptions options;
  private final AtomicBoolean pending = new AtomicBoolean();

  StartupCheck(Router router, RedisOptions options) {
    this.router = router;
    this.options = options;
  }

  /** Throws if the settings are wrong. If Redis is only unreachable, warns and checks later. */
  void atOpen() {
    try {
      check(true);
    } catch (StoreUnavailableException e) {
      pending.set(true);
      Failures.LOG.log(Level.WARNING, "Redis will be tried again on use. " + e.getMessage());
    }
  }

  /** Call when Redis has answered. Runs the check in the background if it failed at opening. */
  void runIfPending() {
    if (pending.get() && pending.getAndSet(false)) {
      Threads.daemon("redis-greet", this::checkQuietly).start();
    }
  }

  private void checkQuietly() {
    try {
      check(false);
    } catch (LockStoreException e) {
      Failures.LOG.log(Level.DEBUG, "Could not read the eviction policy.", e);
    }
  }

  /** Some proxies hang up on {@code INFO}. That must break no connection that callers are using. */
  private void check(boolean opening) {
    Deadline deadline = Deadline.forBackgroundWork(options.timeout());
    Keys anyLock = Keys.of(options.prefix(), "");
    // Load the scripts and slot tags now: the first acquire may have too short a lease for that.
    var unused = Script.ACQUIRE.command(true, anyLock);
    MasterConnections master = router.masterOf(anyLock, deadline);
    Object info;
    try {
      var replies =
          opening ? master.pool.exchange(INFO, deadline, false) : askApart(master, deadline);
      info = replies.all().get(0);
    } catch (IOException e) {
      if (!Failures.isHangUp(e)) {
        throw Failures.of(master.server, e);
      }
      router.run(Script.INSPECT, anyLock, ReplicaWait.NONE, deadline); // Locks may still work.
      return;
    }
    if (info instanceof ErrorReply error && error.is("NOAUTH")) {
      throw Failures.of(master.server, error);
    }
    Matcher evicts = EVICTS.matcher(info instanceof String text ? text : "");
    if (evicts.find()) {
      Failures.LOG.log(
          Level.WARNING,
          "Redis at "
              + master.server
              + " has maxmemory-policy "
              + evicts.group(1)
              + ", so it may evict a held lock when it is full. Use noeviction.");
    }
  }

  private Replies askApart(MasterConnections master, Deadline deadline) throws IOException {
    ReconnectingConnection connection = router.connectionApart(master.server);
    try {
      return connection.exchange(INFO, deadline);
    } finally {
      connection.close();
    }
  }
}
