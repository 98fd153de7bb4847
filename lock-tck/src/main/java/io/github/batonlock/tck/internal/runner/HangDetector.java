package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Suspects;
import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tracks the calls into the provider that are under way, and reports one that hangs. */
final class HangDetector {
  private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();

  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();

  private long loaded;

  private static final class Pending {
    final ScenarioRun play;
    final String who;
    final Object what;
    final Thread thread = Thread.currentThread();
    long age;

    Pending(ScenarioRun play, String who, Object what) {
      this.play = play;
      this.who = who;
      this.what = what;
    }
  }

  <T> T during(ScenarioRun play, String who, Object what, Supplier<T> call) {
    Pending entry = new Pending(play, who, what);
    pending.add(entry);
    try {
      return call.get();
    } finally {
      pending.remove(entry);
    }
  }

  /**
   * Adds {@code millis} to the age of every call, and reports one that is older than the limit.
   *
   * <p>Age is counted in polls and not read from the clock, so a pause of the whole process adds
   * nothing. A poll counts for only a tenth if classes were loaded since the last one: on a busy
   * machine, a client library can take many times its timeout to start.
   */
  @Nullable Finding age(long millis, long hangLimit) {
    long loadedBefore = loaded;
    loaded = CLASSES.getTotalLoadedClassCount();
    for (Pending call : pending) {
      call.age += loaded == loadedBefore ? millis : millis / 10;
      if (call.age > hangLimit) {
        call.play.note(call.who, call.what + " has not returned");
        return call.play
            .broken(
                "an answer or an exception within the call timeout of "
                    + ReportText.ms(call.play.provider.timeout),
                call.what
                    + " still hangs after "
                    + ReportText.ms(call.age)
                    + Arrays.stream(call.thread.getStackTrace())
                        .takeWhile(
                            frame -> !frame.getClassName().equals(HangDetector.class.getName()))
                        .filter(frame -> !frame.getClassName().startsWith("sun."))
                        .limit(20)
                        .map(frame -> "\n    at " + frame)
                        .collect(Collectors.joining()))
            .suspecting(
                call.what instanceof Request request ? Suspects.ofUnanswered(request) : Rule.P1);
      }
    }
    return null;
  }
}
