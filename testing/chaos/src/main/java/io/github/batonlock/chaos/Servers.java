package io.github.batonlock.chaos;

import static java.util.stream.Collectors.joining;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import java.util.Arrays;
import java.util.List;

/** The Redis of one run. It inflicts faults on itself, and records those that can lose data. */
abstract class Servers implements AutoCloseable {
  private final Journal journal;

  Servers(Journal journal) {
    this.journal = journal;
  }

  abstract String url();

  /** Every server to which a client may connect. */
  abstract List<RedisServer> all();

  abstract RedisServer masterOf(Name name);

  abstract List<RedisServer> masters();

  /** Returns when Redis is whole again. */
  void inflict(Fault fault) throws InterruptedException {
    RedisServer master = masterOf(fault.name());
    switch (fault.kind()) {
      case FLUSH_SCRIPTS -> master.call("SCRIPT", "FLUSH");
      case FREEZE_REDIS -> {
        master.freeze();
        fault.last();
        master.thaw();
      }
      default -> throw new IllegalArgumentException(fault + " does not apply to " + url());
    }
  }

  @Override
  public abstract void close();

  /** Kills a master. What its successor does not have is lost at this moment, and no later. */
  final void kill(Fault fault, RedisServer master) {
    losingData(fault, master, "one-master", master::kill);
  }

  /** Runs a step during which a doomed master takes writes beside the real one. */
  final void withTwoMasters(Fault fault, RedisServer master, Runnable step) {
    losingData(fault, master, "two-masters", step);
  }

  /** Keeps a replica from logging in to its master, until {@link #endLag}. */
  static void lag(Fault fault, RedisServer master, RedisServer replica)
      throws InterruptedException {
    replica.call("CONFIG", "SET", "masteruser", "nobody");
    master.call("CLIENT", "KILL", "TYPE", "replica");
    fault.last();
  }

  static void endLag(RedisServer promoted) {
    promoted.call("CONFIG", "SET", "masteruser", Admin.USER);
    promoted.call("CONFIG", "REWRITE"); // A sentinel saves the settings when it promotes.
  }

  private void losingData(Fault fault, RedisServer master, String masters, Runnable step) {
    String names =
        Arrays.stream(Name.values())
            .filter(name -> masterOf(name).equals(master))
            .map(Name::toString)
            .collect(joining(","));
    long start = System.nanoTime();
    try {
      step.run();
    } finally {
      journal.recordAt(start, "loss", System.nanoTime(), fault.kind(), masters, names);
    }
  }
}
