package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * A transport that finds out why a server hangs up on a new TLS connection.
 *
 * <p>A server that refuses the client's certificate sends an alert and closes the socket. The
 * client is usually still writing then, so it reports a broken pipe and never reads the alert. That
 * would pass for an outage. So this class repeats the handshake on a socket that does read it.
 */
public final class TlsAlerts implements Transport {
  private final Transport transport;
  private final SSLSocketFactory sockets;
  private final Duration timeout;

  private TlsAlerts(Transport transport, SSLSocketFactory sockets, Duration timeout) {
    this.transport = transport;
    this.sockets = sockets;
    this.timeout = timeout;
  }

  /** Without TLS, the transport itself. */
  public static Transport around(Transport transport, @Nullable TlsContext tls, Duration timeout) {
    return tls == null ? transport : new TlsAlerts(transport, tls.sockets(), timeout);
  }

  @Override
  public CommandConnection connect(Endpoint server) throws IOException {
    try {
      return new NewConnection(server, transport.connect(server));
    } catch (IOException e) {
      throw explained(e, server, Deadline.after(timeout));
    }
  }

  @Override
  public Subscription subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    return transport.subscribe(server, channel, onMessage, onEnd);
  }

  @Override
  public boolean multiplexes() {
    return transport.multiplexes();
  }

  @Override
  public void close() {
    transport.close();
  }

  private IOException explained(IOException failure, Endpoint server, Deadline deadline) {
    if (!Failures.isHangUp(failure)) {
      return failure;
    }
    try (Socket plain = new KeepsReading()) {
      plain.connect(new InetSocketAddress(server.host(), server.port()), deadline.millisLeft());
      plain.setSoTimeout(deadline.millisLeft());
      SSLSocket tls = (SSLSocket) sockets.createSocket(plain, server.host(), server.port(), false);
      tls.startHandshake();
      tls.shutdownOutput(); // A server that has no objection now closes too.
      int unused = tls.getInputStream().read();
      return failure;
    } catch (IOException e) {
      return Failures.certificateAlert(e) != null ? e : failure;
    }
  }

  /** With TLS 1.3 the refusal comes after the handshake, so it can hit the first request. */
  private final class NewConnection implements CommandConnection {
    private final Endpoint server;
    private final CommandConnection connection;
    private volatile boolean answered;

    NewConnection(Endpoint server, CommandConnection connection) {
      this.server = server;
      this.connection = connection;
    }

    @Override
    public List<Object> exchange(List<String[]> commands, Deadline deadline) throws IOException {
      try {
        List<Object> replies = connection.exchange(commands, deadline);
        answered = true;
        return replies;
      } catch (IOException e) {
        throw answered ? e : explained(e, server, deadline);
      }
    }

    @Override
    public boolean isOpen() {
      return connection.isOpen();
    }

    @Override
    public void close() {
      connection.close();
    }
  }

  /** A socket on which writing never fails, so that TLS goes on to read what the server sent. */
  private static final class KeepsReading extends Socket {
    @Override
    public OutputStream getOutputStream() throws IOException {
      OutputStream out = super.getOutputStream();
      return new OutputStream() {
        @Override
        public void write(int b) {
          write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
          try {
            out.write(bytes, offset, length);
          } catch (IOException hungUp) {
            // The next read tells why.
          }
        }
      };
    }

    @Override
    public void shutdownOutput() {}
  }
}
