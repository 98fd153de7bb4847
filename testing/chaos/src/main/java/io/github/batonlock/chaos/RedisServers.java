package io.github.batonlock.chaos;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.RedisServer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The Redis of one run. It records the faults that can lose data. */
abstract class RedisServers implements Servers {
  private final Journal journal;
  private final @Nullable Certificates tls;

  RedisServers(Journal journal, @Nullable Certificates tls) {
    this.journal = journal;
    this.tls = tls;
  }

  /** Every server to which a client may connect. */
  abstract List<RedisServer> all();

  abstract RedisServer masterOf(Name name);

  abstract List<RedisServer> masters();

  /** The servers' own URL, with the scheme that workers use. */
  final String forWorkers(String url) {
    return tls == null ? url : url.replaceFirst("^redis", "rediss");
  }

  @Override
  public String providerFor(int worker) {
    return worker % 2 == 0 ? "jedis" : "lettuce";
  }

  @Override
  public Network newNetwork() {
    return tls == null || speaksTlsItself() ? new Network(all()) : new Network(all(), tls);
  }

  @Override
  public List<String> jvmOptions() {
    return tls == null
        ? List.of()
        : List.of(
            "-Djavax.net.ssl.trustStore=" + tls.trustStore(),
            "-Djavax.net.ssl.trustStorePassword=" + Certificates.PASSWORD,
            // A client that offers 1.3 to the relay makes two key pairs for nothing.
            "-Djdk.tls.client.protocols=" + (speaksTlsItself() ? "TLSv1.3" : TlsRelay.PROTOCOL));
  }

  /** A lone server names no address in its replies, and so needs no {@link TlsRelay}. */
  private boolean speaksTlsItself() {
    return all().size() == 1;
  }

  @Override
  public void inflict(Fault fault) throws InterruptedException {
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
  public Map<String, Long> contents() {
    Map<String, Long> keys = new HashMap<>();
    for (RedisServer master : masters()) {
      master.list("KEYS", "*").forEach(key -> keys.put(key, master.number("PTTL", key)));
    }
    keys.values().removeIf(left -> left == -2); // It lapsed between the two commands.
    return keys;
  }

  @Override
  public Map<String, String> logs() {
    return all().stream().collect(toMap(server -> "redis-" + server.port(), RedisServer::log));
  }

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
