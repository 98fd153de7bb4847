package io.github.batonlock;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import org.awaitility.core.ThrowingRunnable;

/** Waiting on the real clock, with a bound that a loaded machine keeps. */
public final class Eventually {
  private Eventually() {}

  public static void eventually(ThrowingRunnable assertion) {
    await().pollInterval(ofMillis(5)).atMost(ofSeconds(30)).untilAsserted(assertion);
  }
}
