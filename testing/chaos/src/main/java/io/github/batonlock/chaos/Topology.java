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

import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.SqlProduct;
import java.util.List;
import java.util.Locale;

/** The shapes of Redis and the SQL databases, and what can befall each. */
enum Topology {
  STANDALONE,
  SENTINEL,
  CLUSTER,
  TLS_STANDALONE,
  /** Workers also set {@code replicas=1}. */
  TLS_SENTINEL,
  /** Workers also set {@code replicas=1}. */
  TLS_CLUSTER,
  POSTGRESQL,
  MARIADB;

  /** The store timeout of all workers. */
  static final long TIMEOUT_MILLIS = 500;

  Servers start(Journal journal) {
    Certificates tls = hasTls() ? Certificates.forLoopback() : null;
    return switch (this) {
      case STANDALONE, TLS_STANDALONE -> new StandaloneServers(journal, tls);
      case SENTINEL, TLS_SENTINEL -> new SentinelServers(journal, tls);
      case CLUSTER, TLS_CLUSTER -> new ClusterServers(journal, tls);
      case POSTGRESQL -> new Database(SqlProduct.POSTGRESQL);
      case MARIADB -> new Database(SqlProduct.MARIADB);
    };
  }

  List<Fault.Kind> faults() {
    return switch (this) {
      case STANDALONE, TLS_STANDALONE ->
          List.of(FLUSH_SCRIPTS, FREEZE_REDIS, RESTART, RESTART, RESTART_EMPTY, RESTART_STALE);
      case SENTINEL, TLS_SENTINEL ->
          List.of(FLUSH_SCRIPTS, FREEZE_REDIS, RESTART_SENTINEL, FAILOVER, LAGGING_FAILOVER, CRASH);
      case CLUSTER, TLS_CLUSTER ->
          List.of(FLUSH_SCRIPTS, MOVE_SLOT, MOVE_SLOT, FAILOVER, LAGGING_FAILOVER, CRASH);
      case POSTGRESQL, MARIADB ->
          List.of(KILL_CONNECTIONS, KILL_CONNECTIONS, FREEZE_DATABASE, CRASH, CRASH, OUTAGE);
    };
  }

  boolean isSql() {
    return this == POSTGRESQL || this == MARIADB;
  }

  boolean hasTls() {
    return this == TLS_STANDALONE || waitsForReplicas();
  }

  boolean waitsForReplicas() {
    return this == TLS_SENTINEL || this == TLS_CLUSTER;
  }

  /** What workers add to the servers' URL. */
  String urlOptions() {
    return "timeout=" + TIMEOUT_MILLIS + "ms" + (waitsForReplicas() ? "&replicas=1" : "");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
