package io.github.batonlock.testing;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ConditionTimeoutException;
import org.awaitility.core.ThrowingRunnable;

/** How every test waits for a condition: on the real clock, and never for ever. */
public final class Eventually {
  /** How long to wait for what must happen, where no promise says how soon. */
  public static final Duration PATIENCE = Duration.ofSeconds(20);

  /** How long servers and JVMs may take to start, stop or hold an election. */
  public static final Duration PROCESS_PATIENCE = Duration.ofSeconds(60);

  private Eventually() {}

  /** Polls on the calling thread, so that waiting starts no thread that a test might count. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(PATIENCE)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .dontCatchUncaughtExceptions();
  }

  /** Waits for other processes to reach the described state. */
  public static ConditionFactory awaitProcesses(String state) {
    return await().alias(state).atMost(PROCESS_PATIENCE).pollInterval(Duration.ofMillis(25));
  }

  /**
   * Returns when the condition holds or the time is up, for a caller that judges the outcome later.
   */
  public static void awaitOrGiveUp(Duration limit, Callable<Boolean> condition) {
    try {
      await().atMost(limit).until(condition);
    } catch (ConditionTimeoutException timeIsUp) {
      // The caller finds out for itself.
    }
  }

  /** Repeats the assertion until it passes. */
  public static void eventually(ThrowingRunnable assertion) {
    await().untilAsserted(assertion);
  }
}
