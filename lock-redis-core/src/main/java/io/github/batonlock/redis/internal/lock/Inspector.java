package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks who holds one name. */
final class Inspector {
  /** Starts a walk with {@code SCAN} or {@code ZSCAN}, and comes back at its end. */
  static final String FIRST_CURSOR = "0";

  private final Router router;
  private final RedisOptions options;

  Inspector(Router router, RedisOptions options) {
    this.router = router;
    this.options = options;
  }

  Optional<Holder> holder(Keys keys) {
    List<?> reply = run(Script.INSPECT, keys);
    return reply.isEmpty() ? Optional.empty() : Optional.of(holderAt(reply, 0));
  }

  LockStatus status(Keys keys) {
    return status(keys, run(Script.STATUS, keys, FIRST_CURSOR));
  }

  /** Goes on from the first reply of {@code status.lua}. */
  LockStatus status(Keys keys, List<?> firstPage) {
    Map<String, Holder> byOwner = new LinkedHashMap<>(); // A scan may give a member twice.
    List<?> page = firstPage;
    while (true) {
      for (int i = 3; i < page.size(); i += 2) {
        Holder holder = withoutData(holderAt(page, i));
        byOwner.put(holder.owner(), holder);
      }
      String cursor = (String) page.get(1);
      if (cursor.equals(FIRST_CURSOR)) {
        int queued = ((Long) page.get(0)).intValue();
        return LockStatus.of(keys.name(), List.copyOf(byOwner.values()), queued);
      }
      Object marker = page.get(2);
      page = run(Script.STATUS, keys, cursor);
      if (!page.get(2).equals(marker)) {
        byOwner.clear(); // That spell of sharing is over.
      }
    }
  }

  /** A status goes to terminals and over HTTP, and must not be a way to read any key. */
  private Holder withoutData(Holder holder) {
    return Keys.mayBeData(options.prefix(), holder.owner())
        ? Holder.of("(a value that Baton did not write)", holder.remaining().orElse(null))
        : holder;
  }

  private List<?> run(Script script, Keys keys, String... args) {
    Deadline deadline = Deadline.after(options.timeout());
    return (List<?>) router.run(script, keys, ReplicaWait.NONE, deadline, args).reply();
  }

  private static Holder holderAt(List<?> reply, int index) {
    long left = (Long) reply.get(index + 1);
    return Holder.of((String) reply.get(index), left < 0 ? null : Duration.ofMillis(left));
  }
}
