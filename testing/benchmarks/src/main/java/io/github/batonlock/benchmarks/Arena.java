package io.github.batonlock.benchmarks;

import io.github.batonlock.benchmarks.Jvm.Work;

/** The store on which a contest is held. */
interface Arena {
  /** Where the workload's clients connect. */
  String url(Workload workload);

  /** A sentence to stand above the results. It may take measurements of its own. */
  String describe();

  /** An arena that can also count the requests that clients send. */
  interface Counting extends Arena {
    long requestsDuring(Work work) throws Exception;
  }
}
