package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.Holder;
import io.github.batonlock.redis.internal.topology.Slots;

/**
 * The Redis keys of one lock. They are part of the stored format. Later releases must keep the
 * lock's key and the counter's as they are. A new layout of the queue needs a new version number in
 * the queue's keys.
 */
record Keys(String prefix, String name, String lock, int slot) {
  /** Marks the helper keys. A name cannot contain it, so a helper key is never a lock's key. */
  private static final char HELPER = '\u0001';

  /**
   * Starts the value of a lock's key while the name is shared. {@code constants.lua} has it too.
   */
  private static final String SHARED_MARKER = HELPER + "shared:";

  /** With an empty prefix, only its value tells a lock's key from the application's data. */
  static boolean mayBeData(String prefix, String value) {
    return prefix.isEmpty()
        && !value.startsWith(SHARED_MARKER)
        && Holder.of(value, null).askedAt().isEmpty();
  }

  static Keys of(String prefix, String name) {
    String lock = prefix + name;
    return new Keys(prefix, name, lock, Slots.of(lock));
  }

  /**
   * The lock, the counter, the queue, the places and the holders, all in one slot. The hash tag
   * comes before the name, so braces in the name cannot change the slot.
   */
  String[] all() {
    String helper = prefix + HELPER + '{' + Slots.tag(slot) + '}';
    return new String[] {
      lock,
      helper + "fence",
      helper + "queue1:" + name,
      helper + "places1:" + name,
      helper + "holders1:" + name
    };
  }
}
