package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.awaitProcesses;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A master, a replica and three sentinels. */
final class SentinelServers extends RedisServers {
  private final SentinelSet set = SentinelSet.start();

  SentinelServers(Journal journal, @Nullable Certificates tls) {
    super(journal, tls);
  }

  @Override
  public String url() {
    return forWorkers(set.url());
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
  public void inflict(Fault fault) throws InterruptedException {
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
        lag(fault, master, replica);
        failOver(fault, master);
        endLag(replica);
      }
      case CRASH -> {
        lag(fault, master, replica);
        kill(fault, master);
        awaitProcesses("the sentinels have promoted the replica")
            .until(() -> set.master().equals(replica));
        endLag(replica);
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
    set.sentinels().forEach(SentinelServers::awaitReplicaSeen);
  }

  @Override
  public void close() {
    set.close();
  }

  /** Even a planned failover can lose data: Sentinel does not stop the old master's writes. */
  private void failOver(Fault fault, RedisServer master) {
    withTwoMasters(fault, master, () -> demote(master, set.failover()));
  }

  /** A sentinel that last saw the replica as a master would undo its next promotion. */
  private static void awaitReplicaSeen(RedisServer sentinel) {
    try {
      sentinel.call("SENTINEL", "DEBUG", "INFO-PERIOD", 1_000);
    } catch (Admin.ErrorReply beforeRedis7) {
      // Then it looks every 10 s.
    }
    awaitProcesses(sentinel + " has seen the replica in its role")
        .until(
            () ->
                String.valueOf(sentinel.call("SENTINEL", "REPLICAS", SentinelSet.MASTER_NAME))
                    .contains("role-reported, slave"));
  }

  /**
   * Left to the sentinels, demoting the old master would take 8 s or more, and the checker would
   * excuse overlaps for all that time.
   */
  private static void demote(RedisServer old, RedisServer master) {
    old.call("REPLICAOF", master.host(), master.port());
  }
}
