package io.github.batonlock.tck.internal.network;

import io.github.batonlock.internal.time.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A port that serves each connection on a thread of its own, and then closes the connection. */
public final class Acceptor implements Closeable {
  /** Talks to one client until either side is done. */
  public interface Service {
    void serve(Socket client) throws IOException, InterruptedException;
  }

  private final ServerSocket listener;

  /** Listens at once; clients wait until {@link #start}. Port 0 picks a free one. */
  public Acceptor(InetAddress address, int port) throws IOException {
    listener = new ServerSocket(port, 512, address);
  }

  public void start(Service service) {
    Threads.daemon("tck-acceptor", () -> acceptAll(service)).start();
  }

  public int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptAll(Service service) {
    while (!listener.isClosed()) {
      try {
        Socket client = listener.accept();
        Threads.daemon("tck-connection", () -> serve(client, service)).start();
      } catch (IOException closed) {
        // The loop's condition tells a closed port from one failed connection.
      }
    }
  }

  private static void serve(Socket client, Service service) {
    try (client) {
      client.setTcpNoDelay(true);
      service.serve(client);
    } catch (IOException | InterruptedException ended) {
      // Either side may be cut off or killed at any moment.
    }
  }
}
