package io.github.batonlock.tck.internal.model;

import io.github.batonlock.Holder;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the store answered, or what it threw. {@code yes} means that an acquire was granted, a
 * renewal or release returned true, or an inspection found a holder.
 */
public record Answer(
    boolean yes,
    long token,
    @Nullable String holder,
    @Nullable Duration remaining,
    @Nullable Throwable failure) {

  public static Answer of(boolean yes) {
    return new Answer(yes, 0, null, null, null);
  }

  public static Answer of(Attempt attempt) {
    return attempt.isGranted()
        ? new Answer(true, attempt.fencingToken(), null, null, null)
        : new Answer(false, 0, null, attempt.remaining().orElse(null), null);
  }

  public static Answer of(Optional<Holder> inspected) {
    return inspected
        .map(holder -> new Answer(true, 0, holder.owner(), holder.remaining().orElse(null), null))
        .orElse(of(false));
  }

  public static Answer threw(Throwable failure) {
    return new Answer(false, 0, null, null, failure);
  }

  String describe(Request.Op op) {
    if (failure != null) {
      return "threw " + failure;
    }
    String left = remaining == null ? "" : " for " + ReportText.ms(remaining.toMillis());
    return switch (op) {
      case ACQUIRE -> yes ? "granted, token " + token : "busy" + left;
      case RENEW, RELEASE -> String.valueOf(yes);
      case INSPECT -> holder == null ? "nobody" : ReportText.quote(holder) + left;
    };
  }
}
