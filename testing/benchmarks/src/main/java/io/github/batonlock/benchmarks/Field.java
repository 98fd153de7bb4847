package io.github.batonlock.benchmarks;

import static io.github.batonlock.benchmarks.Contender.BATON_JEDIS;
import static io.github.batonlock.benchmarks.Contender.REDISSON;
import static io.github.batonlock.benchmarks.Contender.SPRING;

import java.util.EnumSet;
import java.util.Set;

/**
 * Who takes part in a contest, and in what.
 *
 * @param peers the fastest of these is what Baton's rate is divided by
 */
record Field(
    Set<Contender> contenders,
    Set<Contender> peers,
    Set<Workload> workloads,
    Set<Workload> warmUp) {
  static Field exclusive() {
    return new Field(
        EnumSet.range(BATON_JEDIS, Contender.BARE_SET_NX),
        EnumSet.of(REDISSON, SPRING),
        EnumSet.range(Workload.ONE_THREAD, Workload.FOUR_CLIENTS_WORKING),
        EnumSet.range(Workload.ONE_THREAD, Workload.FOUR_CLIENTS));
  }

  static Field sharing() {
    return new Field(
        EnumSet.range(BATON_JEDIS, REDISSON),
        EnumSet.of(REDISSON),
        EnumSet.range(Workload.READS, Workload.TRANSFERS_DELAYED),
        EnumSet.range(Workload.READS, Workload.TRANSFERS));
  }

  static Field runOrSkip() {
    return onSql(
        Contender.SHEDLOCK, EnumSet.range(Workload.TRY_ONE_THREAD, Workload.TRY_ONE_NAME_DELAYED));
  }

  static Field waitingOnSql() {
    return onSql(Contender.SPRING_JDBC, EnumSet.of(Workload.ONE_NAME, Workload.FOUR_CLIENTS));
  }

  private static Field onSql(Contender peer, Set<Workload> all) {
    return new Field(EnumSet.of(Contender.BATON_JDBC, peer), EnumSet.of(peer), all, all);
  }
}
