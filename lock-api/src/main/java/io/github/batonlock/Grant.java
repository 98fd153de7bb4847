package io.github.batonlock;

/**
 * A lock that the store set, for {@code lasts} nanoseconds, at some moment after {@code sentAt}.
 */
record Grant(long fencingToken, long sentAt, long lasts) {
  long deadline() {
    return Terms.deadline(sentAt, lasts);
  }
}
