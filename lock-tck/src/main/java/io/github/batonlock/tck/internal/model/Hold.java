package io.github.batonlock.tck.internal.model;

/**
 * One owner's lease in a {@link LockModel}. It ends between two moments of {@link Time}.
 *
 * @param toldItLapsed whether the store has told the owner that its lease is over. A store that
 *     lapses late may still refuse other owners, but must not treat that one as a holder again.
 */
public record Hold(
    String owner, int limit, long token, long earliest, long latest, boolean toldItLapsed) {

  /** The lease that a granted acquire or a renewal starts. */
  static Hold from(Call call, int limit, long token, long slack) {
    long lease = call.request().lease();
    return new Hold(
        call.request().owner(),
        limit,
        token,
        call.sent() + Time.nanos(lease - tolerance(lease)),
        call.received() + Time.nanos(lease + tolerance(lease) + slack),
        false);
  }

  /** Whether the lease cannot have been over when the store ran the call. */
  public boolean isSurelyLiveAt(Call call) {
    return call.received() < earliest;
  }

  boolean mayBeLiveAt(Call call) {
    return call.sent() <= latest;
  }

  Hold toldOfItsLapse() {
    return new Hold(owner, limit, token, 0, latest, true);
  }

  /** The least remaining time that a store may report. It may round down by its slack. */
  long leastRemaining(Call call, long slack) {
    return Time.millis(earliest - call.received()) - slack;
  }

  /** What is known of the lease at the time of the call, for a report. */
  String describe(Call call, long slack) {
    String who = ReportText.quote(owner) + (limit == 1 ? "" : " (" + Request.describe(limit) + ")");
    if (!mayBeLiveAt(call)) {
      return "the lease of "
          + who
          + " ended at least "
          + ReportText.ms(Time.millis(call.sent() - latest) + slack)
          + " earlier (the expiry slack is "
          + ReportText.ms(slack)
          + ")";
    }
    if (toldItLapsed) {
      return "the store has already told " + who + " that its lease is over";
    }
    long left = Time.millis(earliest - call.received());
    if (left > 0) {
      return who + " holds the name for at least " + ReportText.ms(left) + " more";
    }
    return limit == 1 ? "nobody but " + who + " can be the holder" : who + " may still be a holder";
  }

  /** Allows for a store's clock that ticks in milliseconds, and for its drift against the kit's. */
  private static long tolerance(long lease) {
    return 5 + Math.min(lease / 100, 100);
  }
}
