package io.github.batonlock.redis.internal;

import io.github.batonlock.redis.RedisOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Runs a script on the master of its lock, through redirects, flushed scripts and failovers. */
final class Router {
  private static final String[] ASKING = {"ASKING"};
  private static final Duration PAUSE = Duration.ofMillis(10);

  /** A script's reply, and whether Redis may have run the script twice. */
  record Result(Object reply, boolean repeated, Endpoint server, Line.Replies pipeline) {}

  private final Transport transport;
  private final Topology topology;
  private final RedisOptions options;
  private final Inbox inbox;
  private final Map<Endpoint, Node> nodes = new ConcurrentHashMap<>();
  private volatile boolean closed;

  Router(Transport transport, Topology topology, RedisOptions options, Inbox inbox) {
    this.transport = transport;
    this.topology = topology;
    this.options = options;
    this.inbox = inbox;
  }

  Node masterOf(Keys keys, Deadline deadline) {
    if (closed) {
      throw Failures.closed();
    }
    return node(topology.masterOf(keys.slot(), deadline));
  }

  Result run(Script script, Keys keys, Replication replication, Deadline deadline, String... args) {
    Node node = masterOf(keys, deadline);
    boolean asking = false;
    boolean repeated = false;
    boolean redialled = false;
    for (int tries = 1; ; tries++) {
      boolean cached = node.cached.contains(script);
      List<String[]> commands = new ArrayList<>(3);
      if (asking) {
        commands.add(ASKING);
      }
      commands.add(script.command(cached, keys, args));
      replication.addWait(commands, deadline);

      Line.Replies replies;
      try {
        replies = node.lines.exchange(commands, deadline);
      } catch (IOException e) {
        node = successor(node, keys, deadline, e);
        asking = false;
        repeated = true;
        continue;
      }
      repeated |= replies.repeated();
      Object reply = replies.all().get(asking ? 1 : 0);
      if (!(reply instanceof Refusal refusal)) {
        if (!cached) {
          node.cached.add(script);
        }
        return new Result(reply, repeated, node.server, replies);
      }

      // What follows are refusals that Redis gives before the script has changed what it would
      // answer.
      if (tries > 2) {
        deadline.orAfter(PAUSE).outlasts(new CompletableFuture<>());
      }
      if (deadline.hasPassed()) {
        throw Failures.of(node.server, refusal);
      } else if (refusal.is("NOSCRIPT")) {
        node.cached.remove(script);
      } else if (refusal.is("MOVED") || refusal.is("ASK")) {
        node = redirect(node, keys, refusal);
        asking = refusal.is("ASK");
      } else if (refusal.isFromMovingSlot()) { // Lasts until the slot has finished moving.
        node = masterOf(keys, deadline);
        asking = false;
      } else if (refusal.isFromReplica() && !redialled) { // The same name may lead to a new master.
        node.lines.hangUp();
        topology.refresh(deadline.part(4));
        node = masterOf(keys, deadline);
        asking = false;
        redialled = true;
      } else {
        node = successor(node, keys, deadline, refusal);
        asking = false;
        repeated = true;
      }
    }
  }

  void close() {
    closed = true;
    topology.close();
    nodes.values().forEach(Node::close);
    transport.close();
  }

  /** The node that has taken over from one that failed. Throws the failure if there is none. */
  private Node successor(Node failed, Keys keys, Deadline deadline, IOException failure) {
    if (!(failure instanceof Refusal refusal) || refusal.mayPass()) {
      topology.refresh(deadline.part(2));
      Node master = masterOf(keys, deadline);
      if (!master.equals(failed) && !deadline.hasPassed()) {
        return master;
      }
    }
    throw Failures.of(failed.server, failure);
  }

  /** Reads {@code MOVED slot host:port} or {@code ASK slot host:port}. */
  private Node redirect(Node from, Keys keys, Refusal refusal) {
    String text = refusal.getMessage();
    int colon = text.lastIndexOf(':');
    Endpoint to =
        from.server.peer(
            text.substring(text.lastIndexOf(' ') + 1, colon),
            Integer.parseInt(text.substring(colon + 1)));
    if (refusal.is("MOVED") && !topology.moved(keys.slot(), to)) {
      throw Failures.notACluster(from.server, refusal);
    }
    return node(to);
  }

  private Node node(Endpoint server) {
    Node node = nodes.get(server);
    if (node != null) {
      return node;
    }
    retireFormerMasters(server);
    node = nodes.computeIfAbsent(server, at -> new Node(transport, at, options, inbox, topology));
    if (closed) {
      node.close();
    }
    return node;
  }

  private void retireFormerMasters(Endpoint newcomer) {
    Set<Endpoint> masters = topology.masters();
    nodes.forEach(
        (server, node) -> {
          if (!masters.contains(server) && !server.equals(newcomer) && nodes.remove(server, node)) {
            node.close();
            inbox.wakeAll(); // Its waiters have to listen on the new master.
          }
        });
  }
}
