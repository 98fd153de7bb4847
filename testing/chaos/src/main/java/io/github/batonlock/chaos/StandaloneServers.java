package io.github.batonlock.chaos;

import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.ServerConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One server. */
final class StandaloneServers extends RedisServers {
  private final RedisServer server;

  StandaloneServers(Journal journal, @Nullable Certificates tls) {
    super(journal, tls);
    server =
        RedisServer.start(
            tls == null ? ServerConfig.defaults() : ServerConfig.defaults().withTls(tls));
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  List<RedisServer> all() {
    return List.of(server);
  }

  @Override
  RedisServer masterOf(Name name) {
    return server;
  }

  @Override
  List<RedisServer> masters() {
    return all();
  }

  @Override
  public void inflict(Fault fault) throws InterruptedException {
    switch (fault.kind()) {
      case RESTART -> {
        server.stop();
        fault.last();
        server.restart();
      }
      case RESTART_EMPTY -> {
        kill(fault, server);
        fault.last();
        server.restartEmpty();
      }
      case RESTART_STALE -> {
        server.call("SAVE");
        fault.last();
        kill(fault, server);
        server.restart();
      }
      default -> super.inflict(fault);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
