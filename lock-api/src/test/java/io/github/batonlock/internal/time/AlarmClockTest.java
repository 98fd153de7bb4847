package io.github.batonlock.internal.time;

import static io.github.batonlock.testing.Eventually.eventually;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Log;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AlarmClockTest {
  private static final long HOUR = ofHours(1).toNanos();

  @RegisterExtension final Log log = Log.captured();

  private final AtomicLong now = new AtomicLong();
  private final AlarmClock clock = new AlarmClock(now::get);
  private final List<String> rung = new CopyOnWriteArrayList<>();
  private final AtomicInteger wakings = new AtomicInteger();
  private volatile Thread thread;

  @AfterEach
  void stop() {
    clock.stop();
  }

  @Test
  void dueAlarmsRingOnceInOrderOfTimeAndThenOfSetting() {
    alarm("later").set(3);
    alarm("second").set(2);
    alarm("third").set(2);
    alarm("first").set(1);
    now.set(2);
    clock.ringDue();
    clock.ringDue();

    assertThat(rung).containsExactly("first", "second", "third");
    assertThat(clock.next()).isEqualTo(3);
  }

  @Test
  void settingAgainReplacesTheTimeAndCancellingLeavesNothing() {
    Scheduler.Alarm alarm = alarm("moved");
    alarm.set(1);
    alarm.set(5);
    assertThat(clock.next()).isEqualTo(5);

    alarm.cancel();
    assertThat(clock.next()).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void anAlarmThatThrowsIsLoggedAndStopsNoOther() {
    clock
        .alarm(
            () -> {
              throw new AssertionError("a bug");
            })
        .set(0);
    alarm("next").set(0);
    clock.ringDue();

    assertThat(rung).containsExactly("next");
    assertThat(log.messages()).hasSize(1);
  }

  @Test
  void anAlarmDueBeforeTheNapEndsWakesTheThread() {
    start();
    alarm("early").set(0);

    eventually(() -> assertThat(rung).containsExactly("early"));
  }

  @Test
  void afterAJumpInTimeTheThreadIsWokenByHand() {
    alarm("far").set(5 * HOUR);
    start();
    now.set(5 * HOUR);
    clock.wake();

    eventually(() -> assertThat(rung).containsExactly("far"));
  }

  /** The alarms of leases that are released at once: the default, and shorter ones. */
  @ParameterizedTest
  @ValueSource(ints = {60, 10})
  void aRunOfAlarmsThatAreCancelledLetsTheThreadSleep(int minutesAhead) {
    start();
    for (int i = 0; i < 50; i++) {
      Scheduler.Alarm alarm = alarm("cancelled");
      synchronized (this) { // The thread, if woken, finds the alarm already cancelled.
        alarm.set(now.incrementAndGet() + ofMinutes(minutesAhead).toNanos());
        alarm.cancel();
      }
      awaitSleep();
    }

    assertThat(wakings).hasValueLessThan(5); // A park may also end for no reason.
  }

  @Test
  void stoppingEndsTheThread() {
    start();
    clock.stop();

    eventually(() -> assertThat(thread.isAlive()).isFalse());
  }

  private Scheduler.Alarm alarm(String name) {
    return clock.alarm(() -> rung.add(name));
  }

  private void start() {
    clock.start(
        "test",
        HOUR,
        () -> {
          thread = Thread.currentThread();
          synchronized (this) {
            wakings.incrementAndGet();
          }
          clock.ringDue();
        });
    eventually(() -> assertThat(thread).isNotNull());
    awaitSleep();
  }

  private void awaitSleep() {
    eventually(() -> assertThat(thread.getState()).isEqualTo(Thread.State.TIMED_WAITING));
  }
}
