package io.github.batonlock.chaos;

/** What the checker demands of a history. */
enum Check {
  EXCLUSION(
      "While the store keeps its data, no lease is valid beside an exclusive one, and tokens rise"),
  SHARING(
      "While the store keeps its data, shared leases are no more than the lowest limit among them"),
  TRUE_LOSS("While the store keeps its data, no lock is reported gone"),
  COUNTER("The fenced counters lose no accepted update, and no token is given twice"),
  TOLD("A displaced holder is told, if the store gets the chance to say so"),
  RESUMES("When the faults stop, work resumes within a lease and a waiter's next request"),
  ON_TIME("Every call returns within its wait and the store's timeouts"),
  NO_KEY("No lock or key is left over, but for Redis's fencing counters, which expire"),
  NO_THREAD("No thread is left over"),
  WHOLE("The run did work and reached its end, and no worker failed");

  final String promise;

  Check(String promise) {
    this.promise = promise;
  }
}
