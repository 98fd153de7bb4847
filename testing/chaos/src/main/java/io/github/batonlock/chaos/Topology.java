package io.github.batonlock.chaos;

import static io.github.batonlock.chaos.Fault.Kind.CRASH;
import static io.github.batonlock.chaos.Fault.Kind.FAILOVER;
import static io.github.batonlock.chaos.Fault.Kind.FLUSH_SCRIPTS;
import static io.github.batonlock.chaos.Fault.Kind.FREEZE_DATABASE;
import static io.github.batonlock.chaos.Fault.Kind.FREEZE_REDIS;
import static io.github.batonlock.chaos.Fault.Kind.KILL_CONNECTIONS;
import static io.github.batonlock.chaos.Fault.Kind.LAGGING_FAILOVER;
import static io.github.batonlock.chaos.Fault.Kind.MOVE_SLOT;
import static io.github.batonlock.chaos.Fault.Kind.OUTAGE;
import static io.github.batonlock.chaos.Fault.Kind.RESTART;
import static io.github.batonlock.chaos.Fault.Kind.RESTART_EMPTY;
import static io.github.batonlock.chaos.Fault.Kind.RESTART_SENTINEL;
import static io.github.batonlock.chaos.Fault.Kind.RESTART_STALE;

import io.github.batonlock.servers.SqlProduct;
import java.util.List;
import java.util.Locale;

/** The shapes of Redis and the SQL databases, and what can befall each. */
enum Topology {
  STANDALONE,
  SENTINEL,
  CLUSTER,
  POSTGRESQL,
  MARIADB;

  Servers start(Journal journal) {
    return switch (this) {
      case STANDALONE -> new StandaloneServers(journal);
      case SENTINEL -> new SentinelServers(journal);
      case CLUSTER -> new ClusterServers(journal);
      case POSTGRESQL -> new Database(SqlProduct.POSTGRESQL);
      case MARIADB -> new Database(SqlProduct.MARIADB);
    };
  }

  List<Fault.Kind> faults() {
    return switch (this) {
      case STANDALONE ->
          List.of(FLUSH_SCRIPTS, FREEZE_REDIS, RESTART, RESTART, RESTART_EMPTY, RESTART_STALE);
      case SENTINEL ->
          List.of(FLUSH_SCRIPTS, FREEZE_REDIS, RESTART_SENTINEL, FAILOVER, LAGGING_FAILOVER, CRASH);
      case CLUSTER ->
          List.of(FLUSH_SCRIPTS, MOVE_SLOT, MOVE_SLOT, FAILOVER, LAGGING_FAILOVER, CRASH);
      case POSTGRESQL, MARIADB ->
          List.of(KILL_CONNECTIONS, KILL_CONNECTIONS, FREEZE_DATABASE, CRASH, CRASH, OUTAGE);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
