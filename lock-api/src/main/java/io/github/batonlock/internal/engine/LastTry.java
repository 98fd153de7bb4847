package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.internal.time.Scheduler;

/**
 * A waiter with no time left, and the place that goes with it. One request takes the lock if it is
 * free or has been handed to that place, and otherwise leaves the queue.
 *
 * <p>Under overload the first in a queue is always about to time out. If it only left, the lock
 * would pass from one departed waiter to the next, and no work would be done.
 *
 * <p>A call that does not wait at all is a last try from the start.
 */
final class LastTry implements Waiter.Keeper, Place.User {
  /**
   * A call may have used up a store timeout on an earlier request, and should not take a second. It
   * then stays only this long past its wait to see its place go.
   */
  private static final long PATIENCE = MILLISECONDS.toNanos(250);

  private final Waiter waiter;
  private final Place place;
  private final Scheduler scheduler;
  private boolean leavingAfterAnswer;

  LastTry(Waiter waiter, Place place, Scheduler scheduler) {
    this.waiter = waiter;
    this.place = place;
    this.scheduler = scheduler;
  }

  /** {@code answered} says that the store has answered since the waiter's time was up. */
  void start(boolean answered) {
    waiter.keptBy(this);
    place.leaveFor(this);
    if (place.hasGrant()) {
      takeGrant(answered);
    } else if (answered) {
      leaveBriefly();
    } else if (waiter.isSingleTry() && waiter.thread != null) {
      place.askOnThisThread();
    } else {
      place.ask();
    }
  }

  @Override
  public void heard(Place from) {
    if (place.hasGrant()) {
      takeGrant(true);
    } else if (place.isQueued()) {
      leaveBriefly(); // That was the answer to a request from before the time was up.
    } else {
      giveUp(new Waiter.Busy(place.holder()));
    }
  }

  @Override
  public void failed(Place from, LockStoreException failure, boolean sameInstance) {
    giveUp(new Waiter.Failed(failure, sameInstance));
  }

  @Override
  public void timeUp(Waiter same) {
    if (leavingAfterAnswer) {
      giveUp(new Waiter.Busy(place.holder()));
    }
  }

  @Override
  public void withdraw(Waiter same) {
    place.abandon();
    waiter.leave();
  }

  @Override
  public boolean polls(Place same) {
    return false;
  }

  @Override
  public int backlog() {
    return 0;
  }

  /** A grant that has to be extended first takes one more request. */
  private void takeGrant(boolean answered) {
    Holding holding = place.yieldLease(waiter);
    if (holding != null) {
      waiter.finish(new Waiter.Acquired(holding));
    } else if (answered) {
      leaveBriefly();
    }
  }

  private void leaveBriefly() {
    long until = waiter.endsAt + PATIENCE;
    if (scheduler.now() >= until) {
      giveUp(new Waiter.Busy(place.holder()));
    } else {
      leavingAfterAnswer = true;
      waiter.timeUpAt(until);
      place.ask();
    }
  }

  private void giveUp(Waiter.Outcome outcome) {
    place.abandon();
    waiter.finish(outcome);
  }
}
