package io.github.batonlock.internal.engine;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The waiters of one {@code Locks}: a line for each name that has any. */
final class Lines implements Line.Home {
  /**
   * Far more than a store can serve in any useful time. It keeps a pile-up from filling the heap.
   */
  static final int MAX_WAITERS = 250_000;

  private final Places places;
  private final Lifetime lifetime;
  private final Events events;
  private final Map<String, Line> byName = new ConcurrentHashMap<>();
  private final AtomicInteger waiters = new AtomicInteger();
  private final Runnable uncount = waiters::decrementAndGet;

  Lines(Places places, Lifetime lifetime, Events events) {
    this.places = places;
    this.lifetime = lifetime;
    this.events = events;
  }

  /**
   * Starts a wait. A blocking call may send its first request from here.
   *
   * @throws IllegalStateException if the {@code Locks} is closed, or has too many waiters
   * @throws UnsupportedOperationException if the store cannot share, and the waiter wants to
   */
  void add(Waiter waiter) {
    places.store().checkCanGrant(waiter.name, waiter.terms);
    Lifetime.Pass pass = lifetime.admit();
    if (waiters.incrementAndGet() > MAX_WAITERS) {
      uncount.run();
      pass.endInBackground();
      throw new IllegalStateException(
          "250,000 calls are waiting for locks already, which is the limit for one Locks. Use"
              + " shorter waits, or start fewer at once.");
    }
    if (waiter.isSingleTry()) {
      tryOnce(waiter, pass);
    } else {
      try {
        join(waiter);
      } finally {
        pass.endInBackground();
      }
    }
  }

  int waiters() {
    return waiters.get();
  }

  /** The name has been released. */
  void freed(String name) {
    Line line = byName.get(name);
    if (line != null) {
      line.guard.run(line::freed);
    }
  }

  /** Ends the waits. The lifetime must be closing, so that no new one starts. */
  void close() {
    byName.values().forEach(line -> line.guard.run(line::close));
  }

  /** The store is open: either {@link #add} has a pass, or another place of the line has. */
  @Override
  public Place newPlace(Waiter waiter, Guard guard) {
    return new Place(waiter, Objects.requireNonNull(lifetime.extend()), guard, places);
  }

  @Override
  public void emptied(Line line) {
    byName.remove(line.name, line);
  }

  private void tryOnce(Waiter waiter, Lifetime.Pass pass) {
    Guard guard = new Guard();
    waiter.enter(guard, uncount);
    Place place = new Place(waiter, pass, guard, places);
    guard.run(() -> new LastTry(waiter, place, places.scheduler()).start(false));
  }

  private void join(Waiter waiter) {
    Line line;
    do {
      line = byName.computeIfAbsent(waiter.name, name -> new Line(name, this, places, events));
    } while (!tryJoin(line, waiter));
  }

  private boolean tryJoin(Line line, Waiter waiter) {
    return line.guard.get(
        () -> {
          if (line.isOver()) {
            return false;
          }
          waiter.enter(line.guard, uncount);
          if (lifetime.isClosed()) { // The close may have come too soon to see this line.
            waiter.finish(Waiter.CLOSED);
            line.close();
          } else {
            line.join(waiter);
          }
          return true;
        });
  }
}
