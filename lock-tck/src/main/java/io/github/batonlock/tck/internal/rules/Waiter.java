package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.tck.internal.model.Answer;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One owner's place in a store's queue, and what it has been told. */
final class Waiter implements WaitQueue.Listener {
  /** How long a store may take to subscribe before it queues anyone, in milliseconds. */
  private static final long JOIN_WITHIN = 3000;

  record Announcement(long stamp, long token, Duration lasts) {
    @Override
    public String toString() {
      return "a grant for stamp "
          + stamp
          + ", with token "
          + token
          + ", for "
          + ReportText.ms(lasts.toMillis());
    }
  }

  final Request request;
  final List<Announcement> announcements = new CopyOnWriteArrayList<>();

  private final ScenarioRun play;
  private final StoreClient client;
  private final WaitQueue.Place place;
  private long stamp;
  private long askedAt;
  private volatile long toldAt;

  Waiter(ScenarioRun play, StoreClient client, String name, String label, long lease) {
    this(play, client, name, label, lease, Request.PLAIN);
  }

  Waiter(ScenarioRun play, StoreClient client, String name, String label, long lease, int limit) {
    this.play = play;
    this.client = client;
    this.request = Request.acquire(name, play.unique(label), lease).withLimit(limit);
    this.stamp =
        1000L * Math.floorMod(label.hashCode(), 1000); // Each waiter has its own range of stamps.
    WaitQueue queue = client.store().ability(WaitQueue.class).orElseThrow();
    this.place =
        play.watched(
            client.label(),
            "place",
            () ->
                queue.place(
                    name, request.owner(), Duration.ofMillis(lease), request.mostHolders(), this));
    play.releaseAtEnd(name, request.owner());
    play.atEnd(place::close);
  }

  /**
   * Asks until it is in the queue, behind everyone who joined before. A slow request does not
   * count. It may have stopped waiting for the client's subscription, and a store may drop a place
   * that cannot hear it yet.
   */
  void join() {
    long end = Time.in(JOIN_WITHIN);
    while (true) {
      Call call = ask();
      if (call.yes()) {
        throw play.broken("busy, because it is not this waiter's turn", call);
      }
      if (place.isQueued() && Time.millis(call.received() - call.sent()) < play.tick) {
        return;
      }
      if (call.sent() > end && place.isQueued()) {
        throw Finding.inconclusive("a waiter's requests were too slow to be sure of its place");
      }
      if (call.sent() > end) {
        throw Finding.notApplicable(
            "the store has a queue but lets nobody in, as when it may not subscribe");
      }
      play.sleep(20);
    }
  }

  Call ask() {
    long next = ++stamp;
    Call call = play.send(client, request, () -> Answer.of(place.ask(next)));
    play.record(call, "as a waiter, stamp " + next);
    askedAt = call.sent();
    return play.answered(call);
  }

  /** Asks for the last time, as the engine does when a wait is over. */
  Call takeOrLeave() {
    Call call = play.send(client, request, () -> Answer.of(place.takeOrLeave()));
    return play.answered(play.record(call, "as a waiter that gives up"));
  }

  /** Whether it has been woken, or told of a grant, since that moment. */
  boolean wasToldSince(long moment) {
    return toldAt >= moment;
  }

  long stamp() {
    return stamp;
  }

  /** The moment until which the waiter surely keeps its place, or a grant that it was handed. */
  long safeUntil() {
    return askedAt + Time.nanos(Math.min(WaitQueue.PLACE_LIFE.toMillis(), request.lease()) - 100);
  }

  /** Leaves the queue, or frees the lock, as the engine does. */
  void release() {
    place.close();
    play.call(client, Request.release(request.name(), request.owner()));
  }

  @Override
  public void granted(long echoed, long fencingToken, Duration lasts) {
    Announcement announcement = new Announcement(echoed, fencingToken, lasts);
    play.note(client.label(), "tells " + this + " of " + announcement);
    announcements.add(announcement);
    toldAt = Time.now();
  }

  @Override
  public void wake() {
    toldAt = Time.now();
  }

  @Override
  public String toString() {
    return ReportText.quote(request.owner());
  }
}
