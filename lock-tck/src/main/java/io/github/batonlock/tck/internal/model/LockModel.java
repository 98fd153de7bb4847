package io.github.batonlock.tck.internal.model;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The state of one name after some calls, and the answers that the S and P rules then allow.
 *
 * <p>The kit cannot know when the store ran a call, only that it was between sending and receiving.
 * So a lease has an earliest and a latest end, and between the two both "held" and "free" are
 * right. A delay widens that gap. It can hide a fault, but it cannot make a correct store look
 * wrong.
 *
 * @param toldItLapsed whether the store has told the holder that its lease is over. A store that
 *     lapses late may still refuse other owners, but must not treat that one as the holder again.
 */
public record LockModel(
    long slack,
    @Nullable String holder,
    long earliest,
    long latest,
    boolean toldItLapsed,
    @Nullable String lastGranted,
    long token) {

  /** A name that has never been held, in a store with this expiry slack. */
  public static LockModel free(long slack) {
    return new LockModel(slack, null, 0, 0, false, null, 0);
  }

  /** Allows for a store's clock that ticks in milliseconds, and for its drift against the kit's. */
  static long tolerance(long lease) {
    return 5 + Math.min(lease / 100, 100);
  }

  /** What the store should have answered, or null if the rules allow the call's answer. */
  public @Nullable String violation(Call call) {
    boolean own = call.request().owner().equals(holder);
    boolean mayBeFree = holder == null || call.received() >= earliest;
    boolean mayBeHeld = holder != null && call.sent() <= latest;
    return switch (call.request().op()) {
      case ACQUIRE -> {
        if (call.yes()) {
          yield own || mayBeFree ? tokenViolation(call) : because("busy", call);
        }
        yield mayBeHeld && (!own || mayBeFree) ? null : because("granted", call);
      }
      case RENEW, RELEASE -> {
        if (call.yes()) {
          yield own && mayBeHeld && !toldItLapsed ? null : because("false", call);
        }
        yield !own || mayBeFree ? null : because("true", call);
      }
      case INSPECT -> {
        if (!call.yes()) {
          yield mayBeFree ? null : because("the holder", call);
        }
        if (!mayBeHeld) {
          yield because("nobody", call);
        }
        yield Objects.equals(holder, call.answer().holder())
            ? remainingViolation(call)
            : because("the holder's exact owner id", call);
      }
    };
  }

  /** The state after a call that was no {@link #violation}. */
  public LockModel after(Call call) {
    Request request = call.request();
    if (request.op() == Request.Op.INSPECT) {
      return this;
    }
    if (!call.yes()) {
      boolean toldHolder = request.op() != Request.Op.ACQUIRE && request.owner().equals(holder);
      return toldHolder ? new LockModel(slack, holder, 0, latest, true, lastGranted, token) : this;
    }
    if (request.op() == Request.Op.RELEASE) {
      return new LockModel(slack, null, 0, 0, false, lastGranted, token);
    }
    long lease = request.lease();
    return new LockModel(
        slack,
        request.owner(),
        call.sent() + Time.nanos(lease - tolerance(lease)),
        call.received() + Time.nanos(lease + tolerance(lease) + slack),
        false,
        request.owner(),
        request.op() == Request.Op.ACQUIRE ? call.answer().token() : token);
  }

  /** The least remaining time that a store may report. It may round down by its slack. */
  public long leastRemaining(Call call) {
    return Time.millis(earliest - call.received()) - slack;
  }

  private @Nullable String tokenViolation(Call call) {
    if (lastGranted == null || call.answer().token() > token) {
      return null;
    }
    if (!call.request().owner().equals(lastGranted)) {
      return "a token above " + token + ", which " + ReportText.quote(lastGranted) + " had";
    }
    return call.answer().token() == token ? null : "a token no lower than its own " + token;
  }

  private @Nullable String remainingViolation(Call call) {
    Duration told = call.answer().remaining();
    long least = leastRemaining(call);
    long most = Time.millis(latest - call.sent());
    return told != null && told.toMillis() >= least && told.toMillis() <= most
        ? null
        : "a remaining time from "
            + ReportText.ms(Math.max(0, least))
            + " to "
            + ReportText.ms(most);
  }

  private String because(String answer, Call call) {
    return answer + ", because " + situation(call);
  }

  private String situation(Call call) {
    if (holder == null) {
      return lastGranted == null ? "nobody has held this name" : "the name was released";
    }
    String who = ReportText.quote(holder);
    if (call.sent() > latest) {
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
    return left > 0
        ? who + " holds the name for at least " + ReportText.ms(left) + " more"
        : "nobody but " + who + " can be the holder";
  }
}
