package io.github.batonlock.benchmarks;

/** Who contends for what. */
enum Workload {
  ONE_THREAD("1 thread", 1, 1, 1, false),
  NAME_EACH("16 threads, a name each", 1, 16, 16, false),
  ONE_NAME("16 threads, one name, one client", 1, 16, 1, false),
  FOUR_CLIENTS("4 clients x 4 threads, one name", 4, 16, 1, false),
  FOUR_CLIENTS_DELAYED("the same, 1 ms added to each round trip", 4, 16, 1, true);

  final String title;
  final int clients;
  final int threads;
  final int names;
  final boolean delayed;

  Workload(String title, int clients, int threads, int names, boolean delayed) {
    this.title = title;
    this.clients = clients;
    this.threads = threads;
    this.names = names;
    this.delayed = delayed;
  }
}
