package io.github.batonlock.benchmarks;

import static io.github.batonlock.benchmarks.Use.Kind.EXCLUSIVE;
import static io.github.batonlock.benchmarks.Use.Kind.RUN_OR_SKIP;

import java.time.Duration;

/** Who contends for what. */
enum Workload {
  ONE_THREAD("1 thread", EXCLUSIVE, 1, 1, 1, false),
  NAME_EACH("16 threads, a name each", EXCLUSIVE, 1, 16, 16, false),
  ONE_NAME("16 threads, one name, one client", EXCLUSIVE, 1, 16, 1, false),
  FOUR_CLIENTS("4 clients x 4 threads, one name", EXCLUSIVE, 4, 16, 1, false),
  FOUR_CLIENTS_DELAYED("the same, 1 ms added to each round trip", EXCLUSIVE, 4, 16, 1, true),
  FOUR_CLIENTS_WORKING("4 clients x 4 threads, 2 ms of work", EXCLUSIVE, 4, 16, 1, false),

  READS("90% readers", Use.Kind.MOSTLY_READS, 4, 16, 1, false),
  PERMITS("4 permits", Use.Kind.SEMAPHORE, 4, 16, 1, false),
  TRANSFERS("transfers among 100 accounts", Use.Kind.TRANSFERS, 4, 16, 100, false),
  READS_DELAYED("90% readers, with delay and work", Use.Kind.MOSTLY_READS, 4, 16, 1, true),
  PERMITS_DELAYED("4 permits, with delay and work", Use.Kind.SEMAPHORE, 4, 16, 1, true),
  TRANSFERS_DELAYED("transfers, with delay and work", Use.Kind.TRANSFERS, 4, 16, 100, true),

  TRY_ONE_THREAD("run or skip, 1 thread", RUN_OR_SKIP, 1, 1, 1, false),
  TRY_NAME_EACH("run or skip, 16 threads, a name each", RUN_OR_SKIP, 1, 16, 16, false),
  TRY_ONE_NAME("run or skip, 4 clients, one name, 5 ms of work", RUN_OR_SKIP, 4, 4, 1, false),
  TRY_ONE_NAME_DELAYED("the same, 1 ms added to each round trip", RUN_OR_SKIP, 4, 4, 1, true);

  final String title;
  final Use.Kind kind;
  final int clients;
  final int threads;
  final int names;
  final boolean delayed;

  Workload(String title, Use.Kind kind, int clients, int threads, int names, boolean delayed) {
    this.title = title;
    this.kind = kind;
    this.clients = clients;
    this.threads = threads;
    this.names = names;
    this.delayed = delayed;
  }

  /** Holders overlap only while they work, so the delayed runs of the other kinds have some. */
  Use newUse() {
    if (this == TRY_ONE_NAME || this == TRY_ONE_NAME_DELAYED) {
      return new Use(kind, names, Duration.ofMillis(5)); // So that most calls find it busy.
    }
    boolean works = this == FOUR_CLIENTS_WORKING || (delayed && kind != EXCLUSIVE);
    return new Use(kind, names, Duration.ofMillis(works ? 2 : 0));
  }
}
