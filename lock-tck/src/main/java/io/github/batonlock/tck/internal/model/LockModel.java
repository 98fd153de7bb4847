package io.github.batonlock.tck.internal.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The state of one name after some calls, and the answers that the S, P and H rules then allow. An
 * exclusive lock is a hold with a limit of 1.
 *
 * <p>The kit cannot know when the store ran a call, only that it was between sending and receiving.
 * So a lease has an earliest and a latest end, and between the two both "held" and "free" are
 * right. A delay widens that gap. It can hide a fault, but it cannot make a correct store look
 * wrong.
 *
 * @param holds by owner. A hold stays after its end, until a later grant leaves no room for it.
 * @param token the highest so far, which {@code lastGranted} got
 */
public record LockModel(long slack, List<Hold> holds, @Nullable String lastGranted, long token) {
  private static final int MOST_DESCRIBED = 4;

  /** A name that has never been held, in a store with this expiry slack. */
  public static LockModel free(long slack) {
    return new LockModel(slack, List.of(), null, 0);
  }

  /** What the store should have answered, or null if the rules allow the call's answer. */
  public @Nullable String violation(Call call) {
    return switch (call.request().op()) {
      case ACQUIRE -> call.yes() ? grantViolation(call) : refusalViolation(call);
      case RENEW, RELEASE -> ownershipViolation(call);
      case INSPECT -> inspectionViolation(call);
    };
  }

  /** Whether the call is a grant that was due, but has too low a token. */
  boolean isOnlyTheTokenWrong(Call call) {
    return call.request().op() == Request.Op.ACQUIRE
        && call.yes()
        && fits(call)
        && tokenViolation(call) != null;
  }

  /** The state after a call that was no {@link #violation}. */
  public LockModel after(Call call) {
    Request request = call.request();
    Hold own = holdOf(request.owner());
    List<Hold> others = where(hold -> !hold.owner().equals(request.owner()));
    if (request.op() == Request.Op.ACQUIRE && call.yes()) {
      long given = call.answer().token();
      List<Hold> all = beside(Hold.from(call, request.mostHolders(), given, slack), others, call);
      return lastGranted == null || given > token
          ? new LockModel(slack, all, request.owner(), given)
          : with(all);
    }
    if (own == null || request.op() == Request.Op.ACQUIRE || request.op() == Request.Op.INSPECT) {
      return this;
    }
    if (!call.yes()) {
      return with(plus(own.toldOfItsLapse(), others));
    }
    return request.op() == Request.Op.RELEASE
        ? with(others)
        : with(beside(Hold.from(call, own.limit(), own.token(), slack), others, call));
  }

  /** The least time that a store may report until the name is free. */
  public long leastRemaining(Call call) {
    return holds.stream().mapToLong(hold -> hold.leastRemaining(call, slack)).max().orElse(0);
  }

  /** The sharing rule: with the newcomer, they must be no more than the lowest limit among them. */
  private static boolean haveRoom(List<Hold> holders, int limit) {
    return holders.size() < holders.stream().mapToInt(Hold::limit).reduce(limit, Math::min);
  }

  /** The hold that the call confirmed, and those of the others that can still be beside it. */
  private static List<Hold> beside(Hold confirmed, List<Hold> others, Call call) {
    List<Hold> live =
        plus(confirmed, others.stream().filter(hold -> hold.isSurelyLiveAt(call)).toList());
    return plus(
        confirmed,
        others.stream()
            .filter(hold -> hold.isSurelyLiveAt(call) || haveRoom(live, hold.limit()))
            .toList());
  }

  /** Sorts them, so that the same holds make equal models in whatever order they came. */
  private static List<Hold> plus(Hold hold, List<Hold> others) {
    List<Hold> all = new ArrayList<>(others);
    all.add(hold);
    all.sort(Comparator.comparing(Hold::owner));
    return List.copyOf(all);
  }

  private @Nullable String grantViolation(Call call) {
    return fits(call) ? tokenViolation(call) : because("busy", rivals(call), call);
  }

  private boolean fits(Call acquire) {
    return haveRoom(rivals(acquire), acquire.request().mostHolders());
  }

  private List<Hold> rivals(Call call) {
    return where(hold -> hold.isSurelyLiveAt(call) && !hold.owner().equals(call.request().owner()));
  }

  private @Nullable String refusalViolation(Call call) {
    Hold own = holdOf(call.request().owner());
    if (own != null && own.isSurelyLiveAt(call)) {
      return because("granted", List.of(own), call);
    }
    List<Hold> counted = where(hold -> hold.mayBeLiveAt(call));
    if (!haveRoom(counted, call.request().mostHolders())) {
      return null;
    }
    return because(counted.isEmpty() ? "granted" : "granted as there is room", holds, call);
  }

  private @Nullable String ownershipViolation(Call call) {
    Hold own = holdOf(call.request().owner());
    if (own == null) {
      return call.yes() ? because("false", holds, call) : null;
    }
    if (call.yes()) {
      return own.mayBeLiveAt(call) && !own.toldItLapsed()
          ? null
          : because("false", List.of(own), call);
    }
    return own.isSurelyLiveAt(call) ? because("true", List.of(own), call) : null;
  }

  private @Nullable String inspectionViolation(Call call) {
    if (!call.yes()) {
      List<Hold> live = where(hold -> hold.isSurelyLiveAt(call));
      return live.isEmpty() ? null : because("a holder", live, call);
    }
    if (holds.stream().noneMatch(hold -> hold.mayBeLiveAt(call))) {
      return because("nobody", holds, call);
    }
    Hold named = holdOf(call.answer().holder());
    return named != null && named.mayBeLiveAt(call)
        ? remainingViolation(named, call)
        : because("a holder's exact owner id", holds, call);
  }

  /** A repeat may keep its token, even if others have been granted higher ones since. */
  private @Nullable String tokenViolation(Call call) {
    long given = call.answer().token();
    if (lastGranted == null || given > token) {
      return null;
    }
    Hold own = holdOf(call.request().owner());
    boolean mayBeRepeat = own != null && own.mayBeLiveAt(call);
    if (!mayBeRepeat && !call.request().owner().equals(lastGranted)) {
      return "a token above " + token + ", which " + ReportText.quote(lastGranted) + " had";
    }
    long least = own == null ? token : own.token();
    return given >= least ? null : "a token no lower than its own " + least;
  }

  private @Nullable String remainingViolation(Hold hold, Call call) {
    Duration told = call.answer().remaining();
    long least = hold.leastRemaining(call, slack);
    long most = Time.millis(hold.latest() - call.sent());
    return told != null && told.toMillis() >= least && told.toMillis() <= most
        ? null
        : "a remaining time from "
            + ReportText.ms(Math.max(0, least))
            + " to "
            + ReportText.ms(most);
  }

  private String because(String answer, List<Hold> reasons, Call call) {
    if (reasons.isEmpty()) {
      return answer
          + ", because "
          + (lastGranted == null ? "nobody has held this name" : "the name was released");
    }
    int more = reasons.size() - MOST_DESCRIBED;
    return reasons.stream()
        .limit(MOST_DESCRIBED)
        .map(hold -> hold.describe(call, slack))
        .collect(
            Collectors.joining(
                "; ", answer + ", because ", more > 0 ? "; and " + more + " more" : ""));
  }

  @Nullable Hold holdOf(@Nullable String owner) {
    return holds.stream().filter(hold -> hold.owner().equals(owner)).findAny().orElse(null);
  }

  private List<Hold> where(Predicate<Hold> condition) {
    return holds.stream().filter(condition).toList();
  }

  private LockModel with(List<Hold> changed) {
    return new LockModel(slack, changed, lastGranted, token);
  }
}
