package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.topology.Topology;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs a script on the master of its lock, and tries again where that can help.
 *
 * <p>It follows Cluster's redirects, waits for a slot that is moving, sends a script in full if the
 * server has forgotten it, and turns to the new master after a failover. It runs an {@linkplain
 * Script#UNFINISHED unfinished} script again, and the one for a {@linkplain Script#SHARED shared}
 * name if need be. The deadline covers all the tries.
 */
final class Router {
  private static final String[] ASKING = {"ASKING"};
  private static final Duration PAUSE = Duration.ofMillis(10);

  /**
   * A script's reply.
   *
   * @param repeated whether Redis may have run the script more than once
   * @param replies the replies to the whole pipeline, which end with that of any {@code WAIT}
   */
  record Result(Object reply, boolean repeated, Endpoint server, Replies replies) {}

  private final Transport transport;
  private final Topology topology;
  private final RedisOptions options;
  private final GrantDispatcher grants;
  private final Map<Endpoint, MasterConnections> byServer = new ConcurrentHashMap<>();

  /** The slots that were seen to move, and until when they are taken to. */
  private final Map<Integer, Deadline> movingSlots = new ConcurrentHashMap<>();

  private volatile boolean mastersHaveChanged;
  private volatile boolean closed;

  Router(Transport transport, Topology topology, RedisOptions options, GrantDispatcher grants) {
    this.transport = transport;
    this.topology = topology;
    this.options = options;
    this.grants = grants;
  }

  MasterConnections masterOf(Keys keys, Deadline deadline) {
    checkOpen();
    return connectionsTo(topology.masterOf(keys.slot(), deadline));
  }

  /** See {@link Topology#allMasters}. */
  Set<Endpoint> allMasters(Deadline deadline) {
    checkOpen();
    return topology.allMasters(deadline);
  }

  /** A connection that no other call uses. The caller has to close it. */
  ReconnectingConnection connectionApart(Endpoint server) {
    return new ReconnectingConnection(transport, server, options.timeout());
  }

  /** Moving slots count as a server of their own, because their requests take a whole timeout. */
  Object serverOf(Keys keys) {
    Deadline moving =
        movingSlots.computeIfPresent(keys.slot(), (slot, end) -> end.hasPassed() ? null : end);
    return moving == null ? topology.shardOf(keys.slot()) : this;
  }

  Result run(Script first, Keys keys, ReplicaWait replicaWait, Deadline deadline, String... args) {
    Script script = first;
    MasterConnections master = masterOf(keys, deadline);
    boolean asking = false;
    boolean repeated = false;
    boolean reconnected = false;
    for (int tries = 1; ; tries++) {
      boolean cached = master.cachedScripts.contains(script);
      List<String[]> commands = new ArrayList<>(3);
      if (asking) {
        commands.add(ASKING);
      }
      commands.add(script.command(cached, keys, args));
      replicaWait.addWait(commands, deadline);

      Replies replies;
      try {
        replies = master.pool.exchange(commands, deadline, script.isUrgent());
      } catch (IOException e) {
        master = successor(master, keys, deadline, e);
        asking = false;
        repeated = true;
        continue;
      }
      repeated |= replies.repeated();
      Object reply = replies.all().get(asking ? 1 : 0);
      if (!(reply instanceof ErrorReply error)) {
        if (!cached) {
          master.cachedScripts.add(script);
        }
        if (Script.SHARED.equals(reply)) {
          script = first.ifShared();
        } else if (!Script.UNFINISHED.equals(reply)) {
          return new Result(reply, repeated, master.server, replies);
        }
        if (deadline.hasPassed()) {
          throw Failures.of(master.server, Deadline.timedOut());
        }
        continue;
      }

      if (script == Script.RENEW_SHARED && (error.is("ASK") || error.isFromMovingSlot())) {
        // Waiting for the move would hold up the master's other renewals. The engine tries again.
        throw Failures.of(master.server, error);
      }
      if (tries > 2) {
        deadline.atMost(PAUSE).awaitQuietly(new CompletableFuture<>()); // Only a pause.
      }
      Endpoint target = error.is("MOVED") || error.is("ASK") ? target(master, error) : null;
      // Redis gives NOSCRIPT, redirects, TRYAGAIN and READONLY before the script has changed
      // anything that affects its reply. Trying again after those does not count as a repeat.
      if (deadline.hasPassed()) {
        throw Failures.of(master.server, error);
      } else if (error.is("NOSCRIPT")) {
        master.cachedScripts.remove(script);
      } else if (error.is("MOVED")) {
        mastersHaveChanged = true;
        // If Redis does not say where to, the slot stays where it is until the map has been read.
        if (!topology.moved(keys.slot(), target == null ? master.server : target)) {
          throw Failures.notACluster(master.server, error);
        }
        master = target == null ? successor(master, keys, deadline, error) : connectionsTo(target);
        asking = false;
      } else if (target != null) { // ASK, which does not change the slot's master for later calls.
        master = connectionsTo(target);
        asking = true;
      } else if (error.is("ASK") || error.isFromMovingSlot()) { // Try until the slot has moved.
        movingSlots.put(keys.slot(), Deadline.after(options.timeout()));
        script = script.whileSlotMoves();
        master = masterOf(keys, deadline);
        asking = false;
      } else if (error.isFromReplica() && !reconnected) {
        // Reconnect once, because the same host name may lead to the new master by now.
        master.pool.disconnect();
        topology.refresh(deadline.dividedBy(4));
        master = masterOf(keys, deadline);
        asking = false;
        reconnected = true;
      } else {
        master = successor(master, keys, deadline, error);
        asking = false;
        repeated = true;
      }
    }
  }

  void close() {
    closed = true;
    topology.close();
    byServer.values().forEach(MasterConnections::close);
    transport.close();
  }

  private void checkOpen() {
    if (closed) {
      throw Failures.closed();
    }
  }

  /**
   * The master that has replaced the failed one. Throws the failure if it is permanent, if no other
   * master has taken over, or if the time is up.
   */
  private MasterConnections successor(
      MasterConnections failed, Keys keys, Deadline deadline, IOException failure) {
    if (!(failure instanceof ErrorReply error) || error.isTransient()) {
      topology.refresh(deadline.dividedBy(2));
      MasterConnections next = masterOf(keys, deadline);
      if (!next.equals(failed) && !deadline.hasPassed()) {
        return next;
      }
    }
    throw Failures.of(failed.server, failure);
  }

  /** Reads {@code MOVED slot host:port} or {@code ASK slot host:port}. Null for an unknown host. */
  private static @Nullable Endpoint target(MasterConnections from, ErrorReply redirect) {
    String text = redirect.getMessage();
    int colon = text.lastIndexOf(':');
    return from.server.peer(
        text.substring(text.lastIndexOf(' ') + 1, colon),
        Integer.parseInt(text.substring(colon + 1)));
  }

  private MasterConnections connectionsTo(Endpoint server) {
    MasterConnections master = byServer.get(server);
    if (master != null) {
      return master;
    }
    retireFormerMasters(server);
    master = byServer.computeIfAbsent(server, this::newConnectionsTo);
    if (closed) {
      master.close();
    }
    return master;
  }

  private MasterConnections newConnectionsTo(Endpoint server) {
    MasterConnections master = new MasterConnections(transport, server, options, grants, topology);
    if (mastersHaveChanged) {
      master.pool.connectGradually(); // Every caller of every client turns to it at once.
    }
    return master;
  }

  /** Closes the connections to servers that are no longer masters. */
  private void retireFormerMasters(Endpoint newcomer) {
    Set<Endpoint> masters = topology.masters();
    byServer.forEach(
        (server, master) -> {
          if (masters.contains(server) || server.equals(newcomer)) {
            return;
          }
          mastersHaveChanged = true;
          if (byServer.remove(server, master)) {
            master.close();
            grants.wakeAll(); // Its waiters have to listen on the new master.
          }
        });
  }
}
