package io.github.batonlock.internal.engine;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Says which waiter at the front of a {@link Line} goes with which place. It only reads the line's
 * two lists. Both are oldest first, and have the same number of each {@link Want}.
 *
 * <p>A waiter that is sending a place's first request itself goes with that place. The others are
 * free to take any place that asks for what they want.
 */
record Pairing(List<Waiter> front, List<Place> places) {
  Waiter oldestWanting(Want want) {
    for (int i = 0; ; i++) {
      if (isFree(front.get(i), want)) {
        return front.get(i);
      }
    }
  }

  Waiter newestWanting(Want want) {
    for (int i = front.size() - 1; ; i--) {
      if (isFree(front.get(i), want)) {
        return front.get(i);
      }
    }
  }

  /** The place whose grant this waiter gets if all are served in order. */
  Place placeOf(Waiter waiter) {
    if (waiter.ownPlace != null) {
      return waiter.ownPlace;
    }
    int ahead = 0;
    for (int i = 0; !front.get(i).equals(waiter); i++) {
      ahead += isFree(front.get(i), waiter.want) ? 1 : 0;
    }
    for (int i = 0; ; i++) {
      if (isFree(places.get(i), waiter.want) && ahead-- == 0) {
        return places.get(i);
      }
    }
  }

  /**
   * The place that the others need least if this waiter goes. It is the newest that could serve it,
   * but a place that has a grant is kept for the others if possible.
   */
  Place surplusFor(Waiter waiter) {
    if (waiter.ownPlace != null) {
      return waiter.ownPlace;
    }
    Place granted = null;
    for (int i = places.size() - 1; i >= 0; i--) {
      Place place = places.get(i);
      if (isFree(place, waiter.want)) {
        if (!place.hasGrant()) {
          return place;
        }
        granted = place;
      }
    }
    return Objects.requireNonNull(granted);
  }

  /** The waiter that is sending this place's first request itself, if any. */
  @Nullable Waiter senderOf(Place place) {
    for (Waiter waiter : front) {
      if (place.equals(waiter.ownPlace)) {
        return waiter;
      }
    }
    return null;
  }

  boolean hasLimitOtherThan(int limit) {
    for (Waiter waiter : front) {
      if (waiter.want.limit() != limit) {
        return true;
      }
    }
    return false;
  }

  private static boolean isFree(Waiter waiter, Want want) {
    return waiter.want.equals(want) && waiter.ownPlace == null;
  }

  private boolean isFree(Place place, Want want) {
    return place.want.equals(want) && senderOf(place) == null;
  }
}
