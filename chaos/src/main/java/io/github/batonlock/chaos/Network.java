package io.github.batonlock.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.batonlock.servers.FaultProxy;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * One worker's way to Redis: a proxy for each server. Sentinel and Cluster tell clients where to
 * connect, so the addresses in their replies are replaced by those of the proxies. All ports have
 * five digits, which keeps the replies' lengths right.
 */
final class Network implements AutoCloseable {
  /** As in a URL or a redirect, in {@code CLUSTER SLOTS}, and in a sentinel's answer. */
  private static final Pattern ADDRESS =
      Pattern.compile("(" + Pattern.quote(Ports.HOST) + "(?::|\r\n:|\r\n\\$5\r\n))(\\d{5})");

  private final Map<Integer, FaultProxy> proxies = new ConcurrentHashMap<>();
  private final List<Acceptor> relays = new ArrayList<>();

  Network(List<RedisServer> servers) throws IOException {
    for (RedisServer server : servers) {
      Acceptor relay = new Acceptor(client -> relay(client, server.port()));
      relays.add(relay);
      proxies.put(server.port(), FaultProxy.to(relay.port()));
    }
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
  public void close() throws IOException {
    everywhere(FaultProxy::close);
    for (Acceptor relay : relays) {
      relay.close();
    }
  }

  private void relay(Socket client, int port) throws IOException {
    try (Socket server = Acceptor.connect(port)) {
      Acceptor.serve(server, to -> client.getInputStream().transferTo(to.getOutputStream()));
      byte[] buffer = new byte[16_384];
      for (int n; (n = server.getInputStream().read(buffer)) >= 0; ) {
        String reply = new String(buffer, 0, n, ISO_8859_1);
        client.getOutputStream().write(reroute(reply).getBytes(ISO_8859_1));
      }
    }
  }
}
