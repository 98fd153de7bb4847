package io.github.batonlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class NetworkTest {
  @Test
  void aWorkerIsToldOfItsProxyAndNeverOfTheServer() throws IOException {
    try (RedisServer server = RedisServer.start();
        Network network = new Network(List.of(server))) {
      List<FaultProxy> proxies = new ArrayList<>();
      network.everywhere(proxies::add);
      int proxy = proxies.get(0).port();
      String script = "return {'127.0.0.1:%1$d', '127.0.0.1', %1$d, '127.0.0.1', '%1$d', %1$d}";
      String host = "$9\r\n127.0.0.1\r\n";
      String expected =
          "*6\r\n$15\r\n127.0.0.1:%1$d\r\n%3$s:%1$d\r\n%3$s$5\r\n%1$d\r\n:%2$d\r\n"
              .formatted(proxy, server.port(), host);
      try (Socket socket = new Socket(Ports.LOOPBACK, proxy)) {
        socket.setSoTimeout(20_000);
        String command = "EVAL \"" + script.formatted(server.port()) + "\" 0\r\n";
        socket.getOutputStream().write(command.getBytes(StandardCharsets.UTF_8));
        assertThat(socket.getInputStream().readNBytes(expected.length()))
            .asString(StandardCharsets.UTF_8)
            .isEqualTo(expected);
      }
    }
  }
}
