package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.ZoneId;
import java.util.Date;
import java.util.TimeZone;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Gives one client another default time zone, as if it ran in a JVM elsewhere. A driver such as
 * pgjdbc passes that zone on to the database's session.
 *
 * <p>Simply setting the default would disturb the rules and tests that run at the same time. So
 * this class is the default for a moment. It acts as the other zone on the client's thread, and on
 * threads that the client starts. To all others it is the zone that it replaced.
 */
final class ThreadTimeZone extends TimeZone {
  private static final long serialVersionUID = 1L;

  /** A reference, so that clearing it also reaches the threads that inherited it. */
  private static final ThreadLocal<AtomicReference<@Nullable Zone>> ELSEWHERE =
      new InheritableThreadLocal<>();

  private static final ReentrantLock INSTALLING = new ReentrantLock();
  private static @Nullable ThreadTimeZone installed;
  private static int clients;

  /** Keeps the id, because {@code TimeZone.toZoneId} may ask the default zone for it. */
  private record Zone(TimeZone rules, ZoneId id) {
    Zone(TimeZone rules) {
      this(rules, rules.toZoneId());
    }
  }

  private final transient Zone home = new Zone(TimeZone.getDefault());

  private ThreadTimeZone() {}

  /** Opens a client that is in the zone until the play ends. */
  static StoreClient open(ScenarioRun play, String label, String zone) {
    AtomicReference<@Nullable Zone> elsewhere =
        new AtomicReference<>(new Zone(TimeZone.getTimeZone(zone)));
    countClients(1);
    play.atEnd(
        () -> {
          elsewhere.set(null);
          countClients(-1);
        });
    play.note(label, "is a client whose default time zone is " + zone);
    return play.openOnOneThread(label, play.provider.url, () -> ELSEWHERE.set(elsewhere));
  }

  private static void countClients(int change) {
    INSTALLING.lock();
    try {
      clients += change;
      if (installed == null) {
        installed = new ThreadTimeZone();
        TimeZone.setDefault(installed);
      } else if (clients == 0) {
        // Leave a zone that other code has set meanwhile.
        if (TimeZone.getDefault() instanceof ThreadTimeZone) {
          TimeZone.setDefault(installed.home.rules);
        }
        installed = null;
      }
    } finally {
      INSTALLING.unlock();
    }
  }

  private Zone current() {
    AtomicReference<@Nullable Zone> elsewhere = ELSEWHERE.get();
    Zone zone = elsewhere == null ? null : elsewhere.get();
    return zone == null ? home : zone;
  }

  /**
   * {@code TimeZone.getDefault} returns a clone, so its callers get an ordinary zone. {@code
   * setDefault} clones too, and must get this one.
   */
  @Override
  public Object clone() {
    return INSTALLING.isHeldByCurrentThread() ? this : current().rules.clone();
  }

  @Override
  public ZoneId toZoneId() {
    return current().id;
  }

  @Override
  public String getID() {
    return current().rules.getID();
  }

  @Override
  public int getOffset(long date) {
    return current().rules.getOffset(date);
  }

  @Override
  public int getOffset(int era, int year, int month, int day, int dayOfWeek, int millis) {
    return current().rules.getOffset(era, year, month, day, dayOfWeek, millis);
  }

  @Override
  public int getRawOffset() {
    return current().rules.getRawOffset();
  }

  @Override
  public void setRawOffset(int millis) {
    throw new UnsupportedOperationException("Only clones of the default zone are changed.");
  }

  @Override
  public int getDSTSavings() {
    return current().rules.getDSTSavings();
  }

  @Override
  public boolean useDaylightTime() {
    return current().rules.useDaylightTime();
  }

  @Override
  public boolean inDaylightTime(Date date) {
    return current().rules.inDaylightTime(date);
  }
}
