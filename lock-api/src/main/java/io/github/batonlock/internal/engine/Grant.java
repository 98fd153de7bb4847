package io.github.batonlock.internal.engine;

/**
 * The store gave an owner the lock for {@code lasts} nanoseconds. It did so at some unknown moment
 * after {@code sentAt}.
 */
record Grant(long fencingToken, long sentAt, long lasts) {
  long deadline() {
    return Terms.deadline(sentAt, lasts);
  }
}
