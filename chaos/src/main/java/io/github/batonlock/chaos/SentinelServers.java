package io.github.batonlock.chaos;

import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import java.util.List;
import java.util.stream.Stream;

/** A master, a replica and three sentinels. */
final class SentinelServers extends Servers {
  private final SentinelSet set = SentinelSet.start();

  SentinelServers(Journal journal) {
    super(journal);
  }

  @Override
  String url() {
    return set.url();
  }

  @Override
  List<RedisServer> all() {
    return Stream.concat(set.nodes().stream(), set.sentinels().stream()).toList();
  }

  @Override
  RedisServer masterOf(Name name) {
    return set.master();
  }

  @Override
  List<RedisServer> masters() {
    return List.of(set.master());
  }

  @Override
  void inflict(Fault fault) throws InterruptedException {
    RedisServer master = set.master();
    RedisServer replica = set.replica();
    switch (fault.kind()) {
      case RESTART_SENTINEL -> {
        RedisServer sentinel = set.sentinels().get(fault.target() % set.sentinels().size());
        sentinel.kill();
        fault.last();
        sentinel.restart();
      }
      case FAILOVER -> failOver(fault, master);
      case LAGGING_FAILOVER -> {
        lag(fault, master);
        failOver(fault, master);
      }
      case CRASH -> {
        lag(fault, master);
        kill(fault, master);
        Await.until("the sentinels have promoted the replica", () -> set.master().equals(replica));
        // It comes back as a master, and a client that has missed the news would use it.
        withTwoMasters(
            fault,
            replica,
            () -> {
              master.restart();
              demote(master, replica);
            });
      }
      default -> super.inflict(fault);
    }
    set.awaitHealthy();
  }

  @Override
  public void close() {
    set.close();
  }

  /** Even a planned failover can lose data: Sentinel does not stop the old master's writes. */
  private void failOver(Fault fault, RedisServer master) {
    withTwoMasters(fault, master, () -> demote(master, set.failover()));
  }

  /** The sentinels would take 8 s or more, and overlaps would be excused for all that time. */
  private static void demote(RedisServer old, RedisServer master) {
    old.call("REPLICAOF", master.host(), master.port());
    allowReplicas(old);
  }
}
