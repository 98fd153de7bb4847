package io.github.batonlock.internal.engine;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.config.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The callers of one {@code Locks} that wait for one name, and their places in the store.
 *
 * <p>Places belong to the line, and not to a waiter. There is one for each waiter at the
 * <em>front</em>, up to the {@link PlaceLimit}, and the rest wait in the backlog at no cost to the
 * store. A grant to any place goes to the oldest waiter, unless {@link TurnOrder} says otherwise. A
 * waiter that gives up leaves its place to an heir from the backlog, so the oldest places keep
 * moving up the store's queue however impatient the waiters are.
 *
 * <p>A place can only serve waiters that {@linkplain Want want} what it asks for. So the front and
 * the places always have the same number of each want.
 *
 * <p>All methods are called under the guard.
 */
final class Line implements Waiter.Keeper, Place.User {
  private static final long FOR_EVER = Limits.LONGEST_WAIT.toNanos();
  private static final long LONGEST_IN_THE_WAY = TimeUnit.SECONDS.toNanos(1);

  /** The {@link Lines} that this line is one of. */
  interface Home {
    Place newPlace(Waiter waiter, Guard guard);

    /** The line has no waiter left, and takes no more. */
    void emptied(Line line);
  }

  final String name;
  final Guard guard = new Guard();

  private final Home home;
  private final Places with;
  private final Events events;

  /** Both are oldest first. */
  private final List<Waiter> front = new ArrayList<>(1);

  private final List<Place> places = new ArrayList<>(1);
  private final Pairing pairing = new Pairing(front, places);
  private @Nullable Backlog backlog;

  /** Waiters whose time is up, but that cannot report "busy" before the store answers. */
  private final List<Waiter> overdue = new ArrayList<>(0);

  private final TurnOrder order = new TurnOrder();
  private final PlaceLimit placeLimit;
  private long arrivals;
  private boolean over;

  /** When the store last answered. Far in the past if it never has, or has failed since. */
  private long heardAt = Long.MIN_VALUE;

  /** The same, without the shared grants. They do not show that the next sharer has to wait. */
  private long fullAt = Long.MIN_VALUE;

  /** Who had the lock when the store last answered, if it said. */
  private @Nullable String holder;

  private boolean servingFuture;

  Line(String name, Home home, Places with, Events events) {
    this.name = name;
    this.home = home;
    this.with = with;
    this.events = events;
    this.placeLimit = new PlaceLimit(with.scheduler());
  }

  /** Whether the line has emptied. A new waiter then needs a new line. */
  boolean isOver() {
    return over;
  }

  void join(Waiter waiter) {
    waiter.number = arrivals++;
    waiter.keptBy(this);
    if (waiter.endsAt - waiter.startedAt < FOR_EVER) {
      waiter.timeUpAt(waiter.endsAt);
    }
    if (waiter.terms.isShared()) {
      placeLimit.restore();
    }
    fillFront();
    // The limit may rise at any moment, and a newcomer must not pass the backlog then.
    if (backlog() == 0 && front.size() < placeLimit.get()) {
      seat(waiter, waiter.thread != null && with.scheduler().callerMayRequest());
    } else {
      backlog = Objects.requireNonNullElseGet(backlog, Backlog::new);
      backlog.add(waiter);
    }
  }

  /** The lock has been released, or this client has been let in to share it. */
  void freed() {
    if (!places.isEmpty()) {
      places.get(0).freed();
    }
  }

  /** Ends every wait. */
  void close() {
    all(waiter -> true).forEach(waiter -> dismiss(waiter, Waiter.CLOSED));
    endIfEmpty();
  }

  @Override
  public void timeUp(Waiter waiter) {
    timeUp(waiter, heardAt >= waiter.endsAt);
  }

  @Override
  public void withdraw(Waiter waiter) {
    remove(waiter);
    waiter.leave();
  }

  @Override
  public void heard(Place place) {
    heardAt = with.scheduler().now();
    holder = place.hasGrant() ? place.owner() : place.holder();
    if (!place.hasGrant() || place.want.limit() == 1) {
      fullAt = heardAt;
    }
    detachSender(place);
    List<Waiter> answered = takeOverdue();
    serve(place, false);
    for (Waiter waiter : answered) {
      if (waiter.isKeptBy(this)) {
        timeUp(waiter, true);
      }
    }
    fillFront(); // The limit may have risen.
  }

  @Override
  public void failed(Place place, LockStoreException failure, boolean sameInstance) {
    heardAt = Long.MIN_VALUE;
    fullAt = Long.MIN_VALUE;
    Waiter sender = detachSender(place);
    if (sender != null && Thread.currentThread().isInterrupted()) {
      return; // A caller was interrupted in its own request, which says nothing about the store.
    }
    // A failure that will not pass may be due to what was asked, so others try for themselves.
    List<Waiter> ending =
        Failures.mayPass(failure) ? takeOverdue() : all(waiter -> waiter.want.equals(place.want));
    for (int i = 0; i < ending.size(); i++) {
      dismiss(ending.get(i), new Waiter.Failed(failure, sameInstance || i < ending.size() - 1));
    }
    if (ending.isEmpty() && !sameInstance) {
      events.failedInBackground(name, failure);
    }
    if (Failures.mayPass(failure) && !over) {
      events.stillWaiting(name, failure);
    }
  }

  @Override
  public boolean polls(Place place) {
    return place.equals(places.get(0));
  }

  @Override
  public int backlog() {
    return backlog == null ? 0 : backlog.size();
  }

  /** {@code answered} says that the store has answered since the waiter's time was up. */
  private void timeUp(Waiter waiter, boolean answered) {
    Place surplus = front.contains(waiter) ? placeThatGoes(waiter) : null;
    boolean heard = heardAt >= waiter.startedAt;
    boolean busy = waiter.terms.isShared() ? fullAt >= waiter.startedAt : heard;
    if (surplus != null && surplus.isAsking() && !overdue.isEmpty()) {
      overdue.add(waiter); // If its place went now, the others would need one more request.
      return;
    }
    // A place that has never asked goes without a request, unless that request is needed anyway.
    if (surplus != null && (surplus.hasAsked() || polls(surplus) || !busy)) {
      front.remove(waiter);
      new LastTry(waiter, surplus, with.scheduler()).start(answered);
      giveUp(surplus);
    } else if (busy) {
      dismiss(waiter, new Waiter.Busy(holder));
    } else if (heard && waiter.ownPlace == null) {
      // It has only waited for other sharers to be let in, so it asks for itself.
      Place last = home.newPlace(waiter, guard);
      remove(waiter);
      new LastTry(waiter, last, with.scheduler()).start(answered);
    } else {
      overdue.add(waiter);
      seekAnswer();
    }
  }

  private void seekAnswer() {
    if (!overdue.isEmpty() && !places.isEmpty() && places.stream().noneMatch(Place::isAsking)) {
      places.get(0).ask();
    }
  }

  /**
   * Gives the place's grant, if it has one, to the next waiter that is still there.
   *
   * <p>A future is only served by a thread that may complete it, and that thread picks the waiter.
   * Under overload the oldest future is microseconds from being cancelled. If it were picked first,
   * it would be gone by the time that the thread had woken, and so would each one after it.
   *
   * @return the future that the calling thread has to complete
   */
  private @Nullable Waiter serve(Place place, boolean mayComplete) {
    while (place.hasGrant() && places.contains(place)) {
      Waiter waiter =
          order.favoursNewest() ? newestWanting(place.want) : pairing.oldestWanting(place.want);
      if (waiter.hasGivenUp()) {
        withdraw(waiter);
      } else if (waiter.thread == null && !mayComplete) {
        serveFutureSoon();
        return null;
      } else {
        return grantTo(waiter, place);
      }
    }
    return null;
  }

  private @Nullable Waiter grantTo(Waiter waiter, Place place) {
    Holding holding = place.yieldLease(waiter);
    if (holding == null) {
      return null;
    }
    order.served(waiter, waiter.equals(pairing.oldestWanting(place.want)));
    // First, so that the waiter is woken before any request for the others is started.
    if (waiter.thread == null) {
      waiter.settle(new Waiter.Acquired(holding));
    } else {
      waiter.finish(new Waiter.Acquired(holding));
    }
    if (backlog != null && backlog.remove(waiter)) {
      addPlace(waiter, false); // It has used up a place of the front's.
    } else {
      front.remove(waiter);
    }
    placeLimit.placeGranted();
    forget(place);
    if (waiter.terms.isShared()) {
      freed();
    }
    return waiter.thread == null ? waiter : null;
  }

  private void serveFutureSoon() {
    if (!servingFuture) {
      servingFuture = true;
      guard.afterwards(() -> with.scheduler().complete(this::serveFuture));
      // The next place is taken now, to leave nothing slow between the pick and the completion.
      if (front.size() == placeLimit.get() && backlog() > 0) {
        seatFromBacklog();
      }
    }
  }

  private void serveFuture() {
    Waiter served =
        guard.<@Nullable Waiter>get(
            () -> {
              servingFuture = false;
              Waiter picked = null;
              // A second grant is a stale one, or its holder's lock is gone. Either may be used.
              for (Place place : places.stream().filter(Place::hasGrant).toList()) {
                Waiter future = serve(place, picked == null);
                picked = future == null ? picked : future;
              }
              return picked;
            });
    if (served instanceof FutureWait future) {
      future.complete();
    }
  }

  private void seat(Waiter waiter, boolean asksItself) {
    front.add(waiter);
    addPlace(waiter, asksItself);
  }

  private void addPlace(Waiter waiter, boolean asksItself) {
    Place place = home.newPlace(waiter, guard);
    place.workFor(this);
    places.add(place);
    // Without a queue there is nothing to join, and only the first place asks.
    if (!with.store().hasQueue() && !polls(place)) {
      return;
    }
    if (asksItself) {
      waiter.ownPlace = place;
      place.askOnThisThread();
    } else {
      place.ask();
    }
  }

  private void fillFront() {
    while (backlog() > 0 && front.size() < placeLimit.get()) {
      seatFromBacklog();
    }
  }

  private void seatFromBacklog() {
    Backlog waiting = Objects.requireNonNull(backlog);
    Want want = (placeLimit.nextGoesToNewest() ? waiting.newest() : waiting.oldest()).want;
    Waiter next = Objects.requireNonNull(waiting.oldestWanting(want));
    waiting.remove(next);
    seat(next, false);
  }

  private void dismiss(Waiter waiter, Waiter.Outcome outcome) {
    remove(waiter);
    waiter.finish(outcome);
  }

  private void remove(Waiter waiter) {
    if (backlog != null && backlog.remove(waiter)) {
      return;
    }
    Place surplus = placeThatGoes(waiter);
    front.remove(waiter);
    if (surplus == null) {
      Waiter heir = Objects.requireNonNull(heirOf(waiter));
      Objects.requireNonNull(backlog).remove(heir);
      front.add(heir);
    } else {
      surplus.abandon();
      giveUp(surplus);
    }
  }

  private void giveUp(Place place) {
    // Without a queue, a lost place costs no request. Without polling, no answer would come to
    // fill the front once the limit has risen.
    boolean canLower = with.store().hasQueue() && with.store().needsPolling();
    boolean isExclusive = place.want.limit() == 1 && !mayKeepOthersOut(place);
    placeLimit.placeLost(front.size(), canLower && isExclusive && backlog() == 0);
    forget(place);
  }

  private void forget(Place place) {
    boolean polled = polls(place);
    places.remove(place);
    fillFront();
    if (polled && !places.isEmpty()) {
      places.get(0).startPolling();
    }
    seekAnswer(); // The place that has gone may have been the one that was asking.
    endIfEmpty();
  }

  private void endIfEmpty() {
    if (front.isEmpty() && !over) {
      over = true;
      home.emptied(this);
    }
  }

  /** The place that goes with a waiter at the front, or null if an heir takes over from it. */
  private @Nullable Place placeThatGoes(Waiter waiter) {
    Place its = pairing.placeOf(waiter);
    if (standsInTheWay(its)) {
      return its;
    }
    return heirOf(waiter) == null ? pairing.surplusFor(waiter) : null;
  }

  /**
   * Whether a place should go with its waiter, because others may be let in then. Writers that keep
   * giving up could otherwise pass one place on for ever, and keep all readers behind it out. A
   * line with a backlog does pass it on for a while, or under overload no writer would get in.
   */
  private boolean standsInTheWay(Place place) {
    return mayKeepOthersOut(place)
        && !place.hasGrant()
        && (backlog() == 0 || with.scheduler().now() - place.madeAt >= LONGEST_IN_THE_WAY);
  }

  private boolean mayKeepOthersOut(Place place) {
    return place.isStricterThanHolders() || pairing.hasLimitOtherThan(place.want.limit());
  }

  private @Nullable Waiter heirOf(Waiter waiter) {
    return backlog == null ? null : backlog.oldestWanting(waiter.want);
  }

  private Waiter newestWanting(Want want) {
    Waiter newest = backlog == null ? null : backlog.newestWanting(want);
    return newest == null ? pairing.newestWanting(want) : newest;
  }

  /** The place's request has ended. Returns the waiter that sent it, if any. */
  private @Nullable Waiter detachSender(Place place) {
    Waiter sender = pairing.senderOf(place);
    if (sender != null) {
      sender.ownPlace = null;
    }
    return sender;
  }

  private List<Waiter> takeOverdue() {
    if (overdue.isEmpty()) {
      return List.of();
    }
    List<Waiter> waiting = overdue.stream().filter(waiter -> waiter.isKeptBy(this)).toList();
    overdue.clear();
    return waiting;
  }

  /** The backlog comes first, so that dismissing them in this order takes no new places. */
  private List<Waiter> all(Predicate<Waiter> chosen) {
    List<Waiter> waiters = new ArrayList<>(backlog == null ? List.of() : backlog.toList());
    waiters.addAll(front);
    waiters.removeIf(chosen.negate());
    return waiters;
  }
}
