package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.redis.internal.topology.Slots;

/**
 * The keys of one lock. This is the stored format: later releases keep the lock and the counter as
 * they are, and give the queue's keys a new version if their layout changes.
 */
record Keys(String prefix, String name, String lock, int slot) {
  /** No name has a control character, so no lock's key is a helper's. */
  private static final char HELPER = '\u0001';

  static Keys of(String prefix, String name) {
    String lock = prefix + name;
    return new Keys(prefix, name, lock, Slots.of(lock));
  }

  /** The tag comes before the name, so the name's own braces do not count. */
  String[] all() {
    String helper = prefix + HELPER + '{' + Slots.tag(slot) + '}';
    return new String[] {
      lock, helper + "fence", helper + "queue1:" + name, helper + "places1:" + name
    };
  }
}
