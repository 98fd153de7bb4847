package io.github.batonlock.redis.internal;

import io.github.batonlock.redis.RedisOptions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** All that a store keeps for one master. Nothing connects or starts a thread before it is used. */
final class Node {
  final Endpoint server;
  final Lines lines;
  final RenewalLane renewals;
  final Subscription subscription;

  /** The scripts that the server is thought to have, so that even a first call is one request. */
  final Set<Script> cached = ConcurrentHashMap.newKeySet();

  Node(Transport transport, Endpoint server, RedisOptions options, Inbox inbox, Topology topology) {
    this.server = server;
    this.lines = new Lines(transport, server, options);
    this.renewals = new RenewalLane(transport, server, options, topology);
    this.subscription = new Subscription(transport, server, lines, inbox, options.timeout());
  }

  void close() {
    subscription.close();
    renewals.close();
    lines.close();
  }
}
