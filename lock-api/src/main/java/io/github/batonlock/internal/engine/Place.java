package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Scheduler;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One owner id that asks for a lock until it is granted. If the store has a queue, it has a place
 * there; otherwise it polls.
 *
 * <p>It has one request under way at most, and always asks for the same. It ends once: by {@link
 * #yieldLease yielding one lease}, or by being {@link #abandon abandoned}. An abandoned place
 * releases its id only after its last request. A release that was sent sooner might arrive late,
 * and free a lock that had been granted since.
 *
 * <p>All its state is under its line's guard.
 */
final class Place implements WaitQueue.Listener, QueuedRequest {
  private static final long FIRST_BACK_OFF = MILLISECONDS.toNanos(10);
  private static final long LONGEST_BACK_OFF = MILLISECONDS.toNanos(250);
  private static final long ASK_EVERY = WaitQueue.ASK_EVERY.toNanos();

  /** The {@link Line} or {@link LastTry} that the place works for. Called under the guard. */
  interface User {
    /** The store has answered, or has handed the lock over. See {@link #hasGrant}. */
    void heard(Place place);

    /**
     * If {@code sameInstance}, no request of this place failed, and other places get that exception
     * too.
     */
    void failed(Place place, LockStoreException failure, boolean sameInstance);

    /** Whether the place asks often while it is not in a queue. One place of a line does. */
    boolean polls(Place place);

    int backlog();
  }

  private enum State {
    IDLE,
    /** Waiting for its turn to send a request. */
    DUE,
    ASKING
  }

  final Want want;
  final long madeAt;

  private final long asked;
  private final Claim claim;
  private final Guard guard;
  private final Places with;
  private User user;
  private State state = State.IDLE;
  private boolean ended;

  /** From now on it does not join the queue, and leaves it if it is there. */
  private boolean leaving;

  private WaitQueue.@Nullable Place entry;
  private Scheduler.@Nullable Alarm alarm;
  private long stamp;
  private long sentAt;
  private long backOff = FIRST_BACK_OFF;
  private boolean queued;
  private boolean stricterThanHolders;
  private @Nullable String holder;

  /** A request failed or a grant was set aside, so the store may have more than it last said. */
  private boolean inDoubt;

  /** News that came while a request was under way, and that its answer may not reflect. */
  private boolean woken;

  private boolean freed;

  /** Only its alarm made the request due. The request queue reads this outside the guard. */
  private volatile boolean polling;

  /** The request under way repeats one whose grant was slow to arrive. */
  private boolean repeating;

  /** The grant that belongs to the latest request, be it its answer or a hand-over. */
  private @Nullable Grant grant;

  private boolean handedOver;

  /** It needs {@link #workFor} or {@link #leaveFor} before it asks. */
  @SuppressWarnings("NullAway.Init")
  Place(Waiter waiter, Lifetime.Pass pass, Guard guard, Places with) {
    this.claim = new Claim(waiter.name, with.ownerIds().next(waiter.threadName), pass);
    this.want = waiter.want;
    this.asked = want.duration();
    this.madeAt = with.scheduler().now();
    this.guard = guard;
    this.with = with;
  }

  /** Whether a request is under way or waiting for its turn. */
  boolean isAsking() {
    return state != State.IDLE;
  }

  boolean hasAsked() {
    return stamp > 0 || isAsking();
  }

  String owner() {
    return claim.owner();
  }

  boolean isQueued() {
    return queued;
  }

  /** See {@link WaitQueue.Place#isStricterThanHolders}. */
  boolean isStricterThanHolders() {
    return queued && stricterThanHolders;
  }

  /** Who had the lock, if the store's latest answer was a refusal that said so. */
  @Nullable String holder() {
    return holder;
  }

  boolean hasGrant() {
    return grant != null && state != State.ASKING;
  }

  void workFor(User line) {
    user = line;
  }

  /** Makes each later request a "take it or leave". */
  void leaveFor(User last) {
    user = last;
    leaving = true;
  }

  /** Sends a request soon, unless one is under way. */
  void ask() {
    if (becomeDue()) {
      guard.afterwards(() -> with.asks().submit(this));
    } else if (state == State.DUE && polling && !ended) {
      polling = false;
      guard.afterwards(() -> with.asks().promote(this));
    }
  }

  /** Like {@link #ask}, on the calling thread where that is safe. */
  void askOnThisThread() {
    if (becomeDue()) {
      guard.afterwards(() -> with.asks().sendOrSubmit(this));
    }
  }

  /** It has become the one that polls for its line. */
  void startPolling() {
    if (!queued && !isAsking() && grant == null) {
      askAfter(FIRST_BACK_OFF);
    }
  }

  /** This client knows that there may be room, which a place that polls would be slow to notice. */
  void freed() {
    freed = true;
    if (!queued) {
      ask();
    }
  }

  /**
   * Ends the place with a lease for the waiter. If the grant is not enough to work under, it
   * returns null and asks again, which extends the grant to a full lease.
   */
  @Nullable Holding yieldLease(Waiter waiter) {
    if (grant == null || !isEnough(grant, waiter.terms)) {
      askToExtend();
      return null;
    }
    end();
    closeEntry();
    return with.holdings().open(claim, grant, waiter);
  }

  void abandon() {
    end();
    if (state != State.ASKING) {
      withdrawFromStore();
    }
  }

  @Override
  public void granted(long echoedStamp, long fencingToken, Duration lasts) {
    guard.run(
        () -> {
          // A grant is timed from when the latest request was sent. One that echoes an older
          // request may have begun before that, so it would seem to last longer than it does.
          if (ended || echoedStamp != stamp) {
            wakeUp();
          } else if (grant == null) {
            grant = new Grant(fencingToken, sentAt, lasts.toNanos());
            handedOver = true;
            if (hasGrant()) {
              user.heard(this);
            }
          }
        });
  }

  @Override
  public void wake() {
    guard.run(this::wakeUp);
  }

  @Override
  public int backlog() {
    return guard.get(() -> user.backlog());
  }

  @Override
  public String name() {
    return claim.name();
  }

  @Override
  public Kind kind() {
    if (!polling) {
      return Kind.ASK;
    }
    return queued ? Kind.KEEP_PLACE : Kind.POLL;
  }

  @Override
  public boolean send() {
    Step step = guard.get(this::beginRequest);
    if (step == Step.NONE) {
      return false;
    }
    StoreGateway store = with.store();
    // While the state is ASKING, no other thread touches the entry or the stamp.
    if (step == Step.ASK && entry == null && store.hasQueue()) {
      entry = store.place(claim, want, this);
    }
    WaitQueue.Place inQueue = entry;
    Attempt attempt;
    if (inQueue == null) {
      attempt = store.tryAcquire(claim, want);
      if (step == Step.ASK && !attempt.isGranted()) {
        store.watch(claim.name());
      }
    } else {
      attempt = step == Step.ASK ? store.ask(inQueue, stamp) : store.takeOrLeave(inQueue);
    }
    boolean nowQueued = inQueue != null && step == Step.ASK && inQueue.isQueued();
    boolean stricter = inQueue != null && inQueue.isStricterThanHolders();
    guard.run(
        () -> {
          stricterThanHolders = stricter;
          answered(step, attempt, nowQueued);
        });
    return true;
  }

  @Override
  public void failed(LockStoreException failure) {
    guard.run(() -> requestFailed(failure));
  }

  @Override
  public void dropped(LockStoreException failure) {
    guard.run(
        () -> {
          state = State.IDLE;
          if (!ended) {
            askAfter(with.scheduler().random(ASK_EVERY));
            user.failed(this, failure, true);
          }
        });
  }

  private enum Step {
    NONE,
    ASK,
    TAKE_OR_LEAVE
  }

  private Step beginRequest() {
    if (ended) {
      return Step.NONE;
    }
    state = State.ASKING;
    woken = false;
    freed = false;
    grant = null;
    stamp++;
    sentAt = with.scheduler().now();
    return leaving ? Step.TAKE_OR_LEAVE : Step.ASK;
  }

  private void answered(Step step, Attempt attempt, boolean nowQueued) {
    state = State.IDLE;
    inDoubt |= queued && step == Step.ASK && !nowQueued; // Polling does not leave the queue.
    queued = nowQueued && !attempt.isGranted();
    holder = attempt.holder().orElse(null);
    if (attempt.isGranted()) {
      grant = new Grant(attempt.fencingToken(), sentAt, asked);
      handedOver = false;
    }
    boolean repeated = repeating;
    repeating = false;
    long took = with.scheduler().now() - sentAt;
    if (ended) {
      withdrawFromStore();
    } else if (attempt.isGranted() && took >= asked / 2 && !repeated) {
      // The time may have gone on a dead connection, and the next request be quick.
      repeating = true;
      askToExtend();
    } else if (attempt.isGranted() && sentAt + took >= Terms.deadline(sentAt, asked)) {
      // Others may have held the lock since, so even a renewal would not make this token current.
      requestFailed(tooSlow(took));
    } else {
      if (grant == null) {
        planNextRequest(attempt.remaining().orElse(null));
      }
      user.heard(this);
    }
  }

  private void requestFailed(LockStoreException failure) {
    state = State.IDLE;
    woken |= grant != null && handedOver;
    grant = null;
    queued = false;
    repeating = false;
    inDoubt = true;
    if (ended) {
      withdrawFromStore();
    } else {
      planNextRequest(null);
      user.failed(this, failure, false);
    }
  }

  private StoreUnavailableException tooSlow(long took) {
    return new StoreUnavailableException(
        String.format(
            "The store took %d ms to grant '%s', too long for a lease of %d ms. If this is usual,"
                + " use a longer lease.",
            took / 1_000_000, claim.name(), asked / 1_000_000),
        null);
  }

  private boolean isEnough(Grant candidate, Terms terms) {
    long now = with.scheduler().now();
    if (!handedOver) {
      return now < candidate.deadline();
    }
    boolean enoughLeft = now - candidate.sentAt() < candidate.lasts() / 2;
    boolean coversMinimum = candidate.lasts() >= terms.atLeast();
    // The grant is timed from a request that may be a second old. If it already ran to holdAtMost,
    // the holder would get that much less time than its maximum.
    boolean belowMaximum = candidate.lasts() < terms.atMost();
    return enoughLeft && coversMinimum && belowMaximum;
  }

  /** {@code remaining} is the holder's time, if the store told it. */
  private void planNextRequest(@Nullable Duration remaining) {
    if (leaving) {
      return;
    }
    if (woken || (freed && !queued)) {
      ask();
      return;
    }
    long pause;
    if (queued || !user.polls(this)) {
      pause = ASK_EVERY - with.scheduler().random(ASK_EVERY / 4);
    } else {
      pause = backOff - with.scheduler().random(backOff / 2);
      backOff = Math.min(backOff * 2, LONGEST_BACK_OFF);
    }
    if (remaining != null && !remaining.isNegative()) {
      pause = Math.min(pause, Limits.waitNanos(remaining) + MILLISECONDS.toNanos(2));
    }
    askAfter(pause);
  }

  private void askAfter(long pause) {
    if (with.store().needsPolling()) {
      if (alarm == null) {
        alarm = with.scheduler().alarm(() -> guard.run(this::poll));
      }
      alarm.set(with.scheduler().now() + pause);
    }
  }

  private void poll() {
    if (state == State.IDLE) {
      ask();
      polling = true;
    }
  }

  private void askToExtend() {
    inDoubt = true;
    grant = null;
    ask();
  }

  private void wakeUp() {
    woken = true;
    ask();
  }

  private boolean becomeDue() {
    if (ended || state != State.IDLE) {
      return false;
    }
    state = State.DUE;
    polling = false;
    cancelAlarm();
    return true;
  }

  private void end() {
    ended = true;
    cancelAlarm();
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel();
    }
  }

  private void closeEntry() {
    if (entry != null) {
      guard.afterwards(entry::close);
    }
  }

  private void withdrawFromStore() {
    closeEntry();
    if (queued || inDoubt || grant != null) {
      guard.afterwards(
          () -> with.withdrawals().start(claim, asked, () -> with.store().passOn(claim)));
    } else {
      guard.afterwards(claim.pass()::endInBackground);
    }
  }
}
