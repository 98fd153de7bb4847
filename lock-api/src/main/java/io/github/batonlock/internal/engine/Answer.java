package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.Printable;
import org.jspecify.annotations.Nullable;

/**
 * How a wait ended that did not fail.
 *
 * @param holding is null if the lock was busy
 * @param holder is then the owner id that the store last named as the holder, if it named one
 */
public record Answer(@Nullable Holding holding, @Nullable String holder) {
  /** A sentence to add to a message, or nothing. Another program may have written the owner id. */
  public static String describe(@Nullable String holder) {
    return holder == null ? "" : " It was last seen held by " + Printable.of(holder) + ".";
  }
}
