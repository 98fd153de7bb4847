package io.github.batonlock.chaos;

import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * One worker's way to the store: a proxy for each server. Sentinel and Cluster tell clients where
 * to connect, so the addresses in their replies are replaced by those of the proxies. All ports
 * have five digits, which keeps the replies' lengths right.
 */
final class Network implements AutoCloseable {
  /** As in a URL or a redirect, in {@code CLUSTER SLOTS}, and in a sentinel's answer. */
  private static final Pattern ADDRESS =
      Pattern.compile("(" + Pattern.quote(Ports.HOST) + "(?::|\r\n:|\r\n\\$5\r\n))(\\d{5})");

  private final Map<Integer, FaultProxy> proxies = new ConcurrentHashMap<>();
  private final List<TlsRelay> relays = new ArrayList<>();

  Network(List<RedisServer> servers) {
    for (RedisServer server : servers) {
      FaultProxy proxy = FaultProxy.to(server);
      proxy.editReplies(this::reroute);
      proxies.put(server.port(), proxy);
    }
  }

  /** Workers speak TLS, and the servers do not. */
  Network(List<RedisServer> servers, Certificates tls) {
    for (RedisServer server : servers) {
      TlsRelay relay = new TlsRelay(server, tls, this::reroute);
      relays.add(relay);
      proxies.put(server.port(), FaultProxy.toPort(relay.port()));
    }
  }

  Network(SqlServer server) {
    proxies.put(server.port(), FaultProxy.to(server));
  }

  /** The text, with each server's address replaced by its proxy's. */
  String reroute(String text) {
    return ADDRESS
        .matcher(text)
        .replaceAll(
            address -> {
              FaultProxy proxy = proxies.get(Integer.valueOf(address.group(2)));
              return proxy == null ? "$0" : "$1" + proxy.port();
            });
  }

  void everywhere(Consumer<FaultProxy> action) {
    proxies.values().forEach(action);
  }

  @Override
  public void close() {
    everywhere(FaultProxy::close);
    relays.forEach(TlsRelay::close);
  }
}
