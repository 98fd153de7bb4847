package io.github.batonlock.servers;

import java.util.ArrayList;
import java.util.List;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** How a server is set up, beyond its port and folder. Immutable. */
public final class ServerConfig {
  private final List<String> lines;
  private final @Nullable Certificates tls;

  private ServerConfig(List<String> lines, @Nullable Certificates tls) {
    this.lines = List.copyOf(lines);
    this.tls = tls;
  }

  /** No password, no TLS and no persistence. */
  public static ServerConfig defaults() {
    return new ServerConfig(List.of(), null);
  }

  /** Adds lines of {@code redis.conf}, such as {@code "maxmemory 1mb"}. Later lines win. */
  public ServerConfig with(String... configLines) {
    List<String> all = new ArrayList<>(lines);
    all.addAll(List.of(configLines));
    return new ServerConfig(all, tls);
  }

  /** Gives the default user a password. */
  public ServerConfig withPassword(String password) {
    return with("requirepass " + quote(password));
  }

  /** Speaks TLS only: to clients, to replicas and on the Cluster bus. */
  public ServerConfig withTls(Certificates certificates) {
    return new ServerConfig(lines, certificates);
  }

  /** The same transport, and none of the lines. */
  ServerConfig transportOnly() {
    return new ServerConfig(List.of(), tls);
  }

  String scheme() {
    return tls == null ? "redis" : "rediss";
  }

  SocketFactory sockets() {
    return tls == null ? SocketFactory.getDefault() : tls.clientContext().getSocketFactory();
  }

  List<String> linesFor(int port) {
    List<String> all = new ArrayList<>();
    all.add("bind " + Ports.HOST);
    all.add("user " + Admin.USER + " on >" + Admin.PASSWORD + " ~* &* +@all");
    if (tls == null) {
      all.add("port " + port);
    } else {
      all.addAll(List.of("port 0", "tls-port " + port, "tls-auth-clients no"));
      all.addAll(List.of("tls-replication yes", "tls-cluster yes"));
      all.add("tls-cert-file " + quote(tls.certificatePem()));
      all.add("tls-ca-cert-file " + quote(tls.certificatePem()));
      all.add("tls-key-file " + quote(tls.keyPem()));
    }
    all.addAll(lines);
    return all;
  }

  static String quote(Object text) {
    return '"' + text.toString().replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }
}
