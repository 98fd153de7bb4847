package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.awaitProcesses;

import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Three masters, each with a replica. */
final class ClusterServers extends RedisServers {
  private final Cluster cluster = Cluster.start();

  ClusterServers(Journal journal, @Nullable Certificates tls) {
    super(journal, tls);
  }

  @Override
  public String url() {
    return forWorkers(cluster.url());
  }

  @Override
  List<RedisServer> all() {
    return cluster.nodes();
  }

  @Override
  RedisServer masterOf(Name name) {
    return cluster.masterOf(name.key());
  }

  @Override
  List<RedisServer> masters() {
    return cluster.masters();
  }

  @Override
  public void inflict(Fault fault) throws InterruptedException {
    RedisServer master = masterOf(fault.name());
    RedisServer replica = cluster.partnerOf(master);
    switch (fault.kind()) {
      case MOVE_SLOT -> moveSlot(fault, master);
      case FAILOVER -> cluster.failover(master);
      case LAGGING_FAILOVER -> {
        lag(fault, master, replica);
        withTwoMasters(
            fault,
            master,
            () -> {
              replica.call("CLUSTER", "FAILOVER", "TAKEOVER");
              awaitProcesses("the old master has stepped down").until(() -> !master.isMaster());
            });
        endLag(replica);
      }
      case CRASH -> {
        lag(fault, master, replica);
        kill(fault, master);
        awaitProcesses("the replica has been elected").until(replica::isMaster);
        endLag(replica);
      }
      default -> super.inflict(fault);
    }
    cluster.awaitHealthy();
  }

  @Override
  public void close() {
    cluster.close();
  }

  /** A key at a time, so that a lock and its queue are on different nodes for a while. */
  private void moveSlot(Fault fault, RedisServer source) throws InterruptedException {
    List<RedisServer> others = masters().stream().filter(node -> !node.equals(source)).toList();
    Cluster.SlotMove move =
        cluster.beginMove(
            cluster.slotOf(fault.name().key()), others.get(fault.millis() % others.size()));
    for (int step = 0; step < 3; step++) {
      Thread.sleep(fault.millis() / 3);
      move.moveKeys(1);
    }
    move.finish();
  }
}
