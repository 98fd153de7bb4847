package io.github.batonlock.chaos;

import io.github.batonlock.servers.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A loopback port that serves each connection on a thread of its own, and then closes it. */
final class Acceptor implements AutoCloseable {
  interface Service {
    void serve(Socket socket) throws IOException;
  }

  private final ServerSocket listener;

  Acceptor(Service service) throws IOException {
    listener = new ServerSocket(Ports.reserve(), 512, InetAddress.getAllByName(Ports.HOST)[0]);
    daemon(() -> acceptAll(service));
  }

  static Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getAllByName(Ports.HOST)[0], port);
    socket.setTcpNoDelay(true);
    return socket;
  }

  /** Serves a connection in the background. */
  static void serve(Socket socket, Service service) {
    daemon(
        () -> {
          try (socket) {
            socket.setTcpNoDelay(true);
            service.serve(socket);
          } catch (IOException ended) {
            // Either side may be cut off or killed at any moment.
          }
        });
  }

  int port() {
    return listener.getLocalPort();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }

  private void acceptAll(Service service) {
    while (!listener.isClosed()) {
      try {
        serve(listener.accept(), service);
      } catch (IOException closed) {
        // The loop's condition tells a closed port from one failed connection.
      }
    }
  }

  private static void daemon(Runnable work) {
    Thread thread = new Thread(work);
    thread.setDaemon(true);
    thread.start();
  }
}
