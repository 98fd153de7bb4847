package io.github.batonlock.redis.internal.config;

import org.jspecify.annotations.Nullable;

/** Where a Redis server listens. An IPv6 host has no brackets. */
public record Endpoint(String host, int port) {
  /**
   * The address of another node, as this server reported it. If Redis gives no host, or {@code ?},
   * the node is on this server's host.
   */
  public Endpoint peer(@Nullable String peerHost, int peerPort) {
    return peerHost == null || peerHost.isEmpty() || peerHost.equals("?")
        ? new Endpoint(host, peerPort)
        : new Endpoint(peerHost, peerPort);
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
