package io.github.batonlock.redis.internal;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.RedisOptions;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A store's first contact: it tries the credentials, and warns once if Redis may evict locks. */
final class Greeting {
  private static final List<String[]> INFO = List.<String[]>of(new String[] {"INFO", "memory"});
  private static final Pattern EVICTS = Pattern.compile("maxmemory_policy:((?!noeviction)[\\w-]+)");

  private final Router router;
  private final RedisOptions options;
  private final AtomicBoolean owed = new AtomicBoolean();

  Greeting(Router router, RedisOptions options) {
    this.router = router;
    this.options = options;
  }

  /** Throws only for what trying again cannot mend. */
  void atOpen() {
    try {
      greet();
    } catch (StoreUnavailableException e) {
      owed.set(true);
      Failures.LOG.log(Level.WARNING, "Redis will be tried again on use. " + e.getMessage());
    }
  }

  /** Makes up, in the background, for a greeting that did not get through. */
  void afterContact() {
    if (owed.get() && owed.getAndSet(false)) {
      Threads.daemon("redis-greet", this::greetQuietly).start();
    }
  }

  private void greetQuietly() {
    try {
      greet();
    } catch (LockStoreException e) {
      Failures.LOG.log(Level.DEBUG, "Could not read the eviction policy.", e);
    }
  }

  private void greet() {
    Deadline deadline = Deadline.forUpkeep(options.timeout());
    Keys anyLock = Keys.of(options.prefix(), "");
    var unused =
        Script.ACQUIRE.command(true, anyLock); // Loads now what a short lease cannot wait for.
    Node node = router.masterOf(anyLock, deadline);
    Object info;
    try {
      info = node.lines.exchange(INFO, deadline).all().get(0);
    } catch (IOException e) {
      throw Failures.of(node.server, e);
    }
    if (info instanceof Refusal refusal && refusal.is("NOAUTH")) {
      throw Failures.of(node.server, refusal);
    }
    Matcher evicts = EVICTS.matcher(info instanceof String text ? text : "");
    if (evicts.find()) {
      Failures.LOG.log(
          Level.WARNING,
          "Redis at "
              + node.server
              + " has maxmemory-policy "
              + evicts.group(1)
              + ", so it may evict a held lock when it is full. Use noeviction.");
    }
  }
}
