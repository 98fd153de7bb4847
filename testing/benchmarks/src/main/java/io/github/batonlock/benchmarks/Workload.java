package io.github.batonlock.benchmarks;

import static io.github.batonlock.benchmarks.Use.Kind.EXCLUSIVE;
import static io.github.batonlock.benchmarks.Use.Kind.MOSTLY_READS;
import static io.github.batonlock.benchmarks.Use.Kind.RUN_OR_SKIP;
import static io.github.batonlock.benchmarks.Use.Kind.SEMAPHORE;

import java.time.Duration;

/** Who contends for what. */
enum Workload {
  ONE_THREAD("1 thread", EXCLUSIVE, 1, 1, 1, false, 0),
  NAME_EACH("16 threads, a name each", EXCLUSIVE, 1, 16, 16, false, 0),
  ONE_NAME("16 threads, one name, one client", EXCLUSIVE, 1, 16, 1, false, 0),
  FOUR_CLIENTS("4 clients x 4 threads, one name", EXCLUSIVE, 4, 16, 1, false, 0),
  FOUR_CLIENTS_DELAYED("the same, 1 ms added to each round trip", EXCLUSIVE, 4, 16, 1, true, 0),
  FOUR_CLIENTS_WORKING("4 clients x 4 threads, 2 ms of work", EXCLUSIVE, 4, 16, 1, false, 2),

  READS("90% readers", MOSTLY_READS, 4, 16, 1, false, 0),
  PERMITS("4 permits", SEMAPHORE, 4, 16, 1, false, 0),
  TRANSFERS("transfers among 100 accounts", Use.Kind.TRANSFERS, 4, 16, 100, false, 0),
  READS_DELAYED("90% readers, with delay and work", MOSTLY_READS, 4, 16, 1, true, 2),
  PERMITS_DELAYED("4 permits, with delay and work", SEMAPHORE, 4, 16, 1, true, 2),
  TRANSFERS_DELAYED("transfers, with delay and work", Use.Kind.TRANSFERS, 4, 16, 100, true, 2),

  TRY_ONE_THREAD("run or skip, 1 thread", RUN_OR_SKIP, 1, 1, 1, false, 0),
  TRY_NAME_EACH("run or skip, 16 threads, a name each", RUN_OR_SKIP, 1, 16, 16, false, 0),
  TRY_ONE_NAME("run or skip, 4 clients, one name, 5 ms of work", RUN_OR_SKIP, 4, 4, 1, false, 5),
  TRY_ONE_NAME_DELAYED("the same, 1 ms added to each round trip", RUN_OR_SKIP, 4, 4, 1, true, 5);

  final String title;
  final Use.Kind kind;
  final int clients;
  final int threads;
  final int names;
  final boolean delayed;

  /** Holders overlap, and a call that does not wait finds the name busy, only during work. */
  private final int workMillis;

  Workload(
      String title,
      Use.Kind kind,
      int clients,
      int threads,
      int names,
      boolean delayed,
      int workMillis) {
    this.title = title;
    this.kind = kind;
    this.clients = clients;
    this.threads = threads;
    this.names = names;
    this.delayed = delayed;
    this.workMillis = workMillis;
  }

  Use newUse() {
    return new Use(kind, names, Duration.ofMillis(workMillis));
  }
}
