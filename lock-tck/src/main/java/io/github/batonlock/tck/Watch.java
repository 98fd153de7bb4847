package io.github.batonlock.tck;

import java.lang.management.ClassLoadingMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The calls into the provider that are under way, so that one that hangs can be reported. */
final class Watch {
  private static final ClassLoadingMXBean CLASSES = ManagementFactory.getClassLoadingMXBean();

  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();

  private long loaded;

  private static final class Pending {
    final Trial trial;
    final String who;
    final Object what;
    final Thread thread = Thread.currentThread();
    long age;

    Pending(Trial trial, String who, Object what) {
      this.trial = trial;
      this.who = who;
      this.what = what;
    }
  }

  <T> T during(Trial trial, String who, Object what, Supplier<T> call) {
    Pending entry = new Pending(trial, who, what);
    pending.add(entry);
    try {
      return call.get();
    } finally {
      pending.remove(entry);
    }
  }

  /**
   * Ages every call, and reports one that has outlived the patience. Age is counted in the
   * supervisor's own turns and not on the clock, so a pause of the whole process adds nothing. A
   * turn in which classes were loaded adds little: on a busy machine, a client library can take
   * many times its timeout to start.
   */
  @Nullable Finding age(long millis, long patience) {
    long loadedBefore = loaded;
    loaded = CLASSES.getTotalLoadedClassCount();
    for (Pending call : pending) {
      call.age += loaded == loadedBefore ? millis : millis / 10;
      if (call.age > patience) {
        call.trial.note(call.who, call.what + " has not returned");
        return call.trial.broken(
            "an answer or an exception within the call timeout of "
                + Text.ms(call.trial.subject.timeout),
            "the call still hangs after "
                + Text.ms(call.age)
                + Arrays.stream(call.thread.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().equals(Watch.class.getName()))
                    .filter(frame -> !frame.getClassName().startsWith("sun."))
                    .limit(20)
                    .map(frame -> "\n    at " + frame)
                    .collect(Collectors.joining()));
      }
    }
    return null;
  }
}
