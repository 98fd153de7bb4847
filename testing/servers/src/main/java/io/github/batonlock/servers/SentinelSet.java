package io.github.batonlock.servers;

import static io.github.batonlock.servers.RedisServer.awaitState;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** A master, a replica and three sentinels. The sentinels have a password of their own. */
public final class SentinelSet implements AutoCloseable {
  /** The name under which the sentinels know the master. */
  public static final String MASTER_NAME = "locks";

  /** The password of the sentinels' default user. */
  public static final String SENTINEL_PASSWORD = "sentinel-password";

  private final List<RedisServer> nodes = new ArrayList<>();
  private final List<RedisServer> sentinels = new ArrayList<>();
  private final String scheme;

  private SentinelSet(String scheme) {
    this.scheme = scheme;
  }

  /** Starts a set whose master and replica have no password. */
  public static SentinelSet start() {
    return start(ServerConfig.defaults());
  }

  /** Starts a set whose master and replica have these settings. TLS covers the sentinels too. */
  public static SentinelSet start(ServerConfig config) {
    SentinelSet set = new SentinelSet(config.scheme());
    try {
      RedisServer master = RedisServer.start(config);
      set.nodes.add(master);
      set.nodes.add(master.startReplica());
      String name = " " + MASTER_NAME + " ";
      ServerConfig watching =
          config
              .transportOnly()
              .withPassword(SENTINEL_PASSWORD)
              .with(
                  "sentinel monitor" + name + master.host() + " " + master.port() + " 2",
                  "sentinel auth-user" + name + Admin.USER,
                  "sentinel auth-pass" + name + Admin.PASSWORD,
                  "sentinel down-after-milliseconds" + name + 2_000,
                  "sentinel failover-timeout" + name + 4_000);
      for (int i = 0; i < 3; i++) {
        set.sentinels.add(RedisServer.startSentinel(watching));
      }
      set.awaitHealthy();
      return set;
    } catch (RuntimeException e) {
      set.close();
      throw e;
    }
  }

  /** Baton's URL for this set, with the sentinels' password and without the master's. */
  public String url() {
    return "%s+sentinel://%s/%s?sentinelPassword=%s"
        .formatted(scheme, addresses(), MASTER_NAME, SENTINEL_PASSWORD);
  }

  /** The sentinels, as {@code host:port,host:port,host:port}. */
  public String addresses() {
    return sentinels.stream().map(RedisServer::address).collect(joining(","));
  }

  /** The three sentinels. */
  public List<RedisServer> sentinels() {
    return List.copyOf(sentinels);
  }

  /** The two data servers, whatever their roles are now. */
  public List<RedisServer> nodes() {
    return List.copyOf(nodes);
  }

  /** The master, according to the first sentinel that runs. */
  public RedisServer master() {
    return masterAccordingTo(runningSentinels().get(0));
  }

  /** The data server that is not the {@link #master}. */
  public RedisServer replica() {
    return nodes.get(1 - nodes.indexOf(master()));
  }

  /**
   * Promotes the replica, and returns it once every sentinel names it. The old master goes on
   * taking writes, which are lost, until the sentinels or {@link #awaitHealthy} demote it.
   */
  public RedisServer failover() {
    RedisServer next = replica();
    RedisServer leader = runningSentinels().get(0);
    awaitState(
        "a sentinel starts a failover",
        () -> "OK".equals(leader.call("SENTINEL", "FAILOVER", MASTER_NAME)));
    return awaitMaster(next);
  }

  /** Kills the master, and returns the replica once the sentinels have promoted it. */
  public RedisServer crashMaster() {
    RedisServer next = replica();
    master().kill();
    return awaitMaster(next);
  }

  /** Restarts what is down, demotes an old master, and waits until a failover could begin. */
  public void awaitHealthy() {
    sentinels.stream().filter(sentinel -> !sentinel.isRunning()).forEach(RedisServer::restart);
    nodes.stream().filter(node -> !node.isRunning()).forEach(RedisServer::restart);
    RedisServer master = awaitMaster(master());
    RedisServer replica = replica();
    replica.call("REPLICAOF", master.host(), master.port());
    replica.awaitReplicating(master);
    for (RedisServer sentinel : sentinels) {
      awaitState(
          sentinel + " knows the replica and its peers",
          () ->
              String.valueOf(sentinel.call("SENTINEL", "MASTER", MASTER_NAME))
                      .matches(".*flags, master, .*num-other-sentinels, 2, .*")
                  && String.valueOf(sentinel.call("SENTINEL", "REPLICAS", MASTER_NAME))
                      .contains("flags, slave, "));
    }
  }

  @Override
  public void close() {
    sentinels.forEach(RedisServer::close);
    nodes.forEach(RedisServer::close);
  }

  private RedisServer awaitMaster(RedisServer next) {
    awaitState(
        "every sentinel names " + next,
        () -> runningSentinels().stream().allMatch(each -> masterAccordingTo(each) == next));
    return next;
  }

  private List<RedisServer> runningSentinels() {
    return sentinels.stream().filter(RedisServer::isRunning).toList();
  }

  private RedisServer masterAccordingTo(RedisServer sentinel) {
    int port =
        Integer.parseInt(sentinel.list("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME).get(1));
    return nodes.stream().filter(node -> node.port() == port).findFirst().orElseThrow();
  }
}
