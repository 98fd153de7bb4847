package io.github.batonlock.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.tck.internal.network.Acceptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Speaks TLS to clients for a Redis that does not, so that the text of replies can be edited. It
 * stands behind the fault proxy, whose faults therefore strike encrypted bytes and handshakes.
 */
final class TlsRelay implements AutoCloseable {
  /**
   * It resumes a session without public keys. Two cores cannot serve the 1.3 handshakes of all
   * workers to all nodes within the run's short timeout.
   */
  static final String PROTOCOL = "TLSv1.2";

  private final SSLSocketFactory tls;
  private final RedisServer redis;
  private final UnaryOperator<String> replyEditor;
  private final Acceptor acceptor;

  TlsRelay(RedisServer redis, Certificates certificates, UnaryOperator<String> replyEditor) {
    this.tls = certificates.clientContext().getSocketFactory();
    this.redis = redis;
    this.replyEditor = replyEditor;
    try {
      this.acceptor = new Acceptor(Ports.LOOPBACK, Ports.reserve());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    acceptor.start(this::relay);
  }

  int port() {
    return acceptor.port();
  }

  @Override
  public void close() {
    try {
      acceptor.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** When either direction ends, both plain sockets are closed, which ends the other too. */
  private void relay(Socket fromClient) throws IOException {
    try (Socket toRedis = new Socket(Ports.LOOPBACK, redis.port())) {
      toRedis.setTcpNoDelay(true);
      SSLSocket client =
          (SSLSocket) tls.createSocket(fromClient, /* consumed= */ null, /* autoClose= */ false);
      client.setEnabledProtocols(new String[] {PROTOCOL});
      Thread requests =
          new Thread(
              () -> {
                try (toRedis) {
                  copy(client, toRedis, UnaryOperator.identity());
                } catch (IOException ended) {
                  // Either side may be cut off or killed at any moment.
                }
              });
      requests.setDaemon(true);
      requests.start();
      copy(toRedis, client, replyEditor);
    }
  }

  private static void copy(Socket from, Socket to, UnaryOperator<String> editor)
      throws IOException {
    byte[] buffer = new byte[65_536];
    for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
      String text = editor.apply(new String(buffer, 0, length, ISO_8859_1));
      to.getOutputStream().write(text.getBytes(ISO_8859_1));
    }
  }
}
