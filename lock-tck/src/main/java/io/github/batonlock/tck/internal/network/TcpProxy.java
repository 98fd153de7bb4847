package io.github.batonlock.tck.internal.network;

import io.github.batonlock.internal.time.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A TCP proxy that can cut, refuse or stall its connections. It knows no protocol: a message is
 * whatever one read returns. A subclass adds faults that strike a single message.
 */
public abstract class TcpProxy implements AutoCloseable {
  private final Acceptor acceptor;
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final AtomicInteger messages = new AtomicInteger();
  private volatile CountDownLatch stall = new CountDownLatch(0);
  private volatile boolean refusing;

  /** Decides what becomes of the messages of one connection. Throwing closes the connection. */
  public interface Relay {
    void request(byte[] message) throws IOException, InterruptedException;

    void reply(byte[] message) throws IOException, InterruptedException;
  }

  /** Listens on the port, or on a free one if it is 0. Clients wait until {@link #start}. */
  protected TcpProxy(InetAddress address, int port) throws IOException {
    acceptor = new Acceptor(address, port);
  }

  /** Where the next connection goes. */
  protected abstract InetSocketAddress target();

  protected abstract Relay relayFor(Connection connection);

  /** Called when the server does not take a new connection. The client's is then closed. */
  protected void couldNotConnect(IOException cause) {}

  protected final void start() {
    acceptor.start(client -> new Connection(client).run());
  }

  protected final Set<Connection> connections() {
    return connections;
  }

  /** The port for clients. */
  public final int port() {
    return acceptor.port();
  }

  /** How many messages have come in so far, in either direction and on any connection. */
  public final int messages() {
    return messages.get();
  }

  /** Closes every connection. New ones work. */
  public final void cut() {
    Set.copyOf(connections).forEach(Connection::close);
  }

  /** Closes every connection, and each new one at once, until {@link #heal}. */
  public final void refuse() {
    refusing = true;
    cut();
  }

  /** Holds back all messages, on new connections too, and delivers them at {@link #heal}. */
  public final synchronized void stall() {
    if (stall.getCount() == 0) {
      stall = new CountDownLatch(1);
    }
  }

  /** Ends a refusal or a stall. */
  public void heal() {
    refusing = false;
    stall.countDown();
  }

  @Override
  public void close() {
    closeQuietly(acceptor);
    refuse();
    stall.countDown();
  }

  /** A client's socket, and the one to the server that goes with it. */
  public final class Connection {
    private final Socket client;
    private final Socket server = new Socket();
    private volatile boolean silenced;

    private Connection(Socket client) {
      this.client = client;
    }

    public void sendToServer(byte[] bytes) throws IOException {
      server.getOutputStream().write(bytes);
    }

    public void sendToClient(byte[] bytes) throws IOException {
      client.getOutputStream().write(bytes);
    }

    /** Drops all messages from now on. The client does not even hear that the server hung up. */
    public void silence() {
      silenced = true;
    }

    public void close() {
      closeQuietly(client);
      closeQuietly(server);
      connections.remove(this);
    }

    private void run() throws InterruptedException {
      connections.add(this); // Before the check, so that a refusal that starts now cuts it.
      try {
        if (!refusing) {
          server.connect(target());
          server.setTcpNoDelay(true);
          Relay relay = relayFor(this);
          Thread replies = Threads.daemon("tck-connection", () -> pump(server, client, relay));
          replies.start();
          pump(client, server, relay);
          replies.join();
        }
      } catch (IOException e) {
        couldNotConnect(e);
      } finally {
        close();
      }
    }

    private void pump(Socket from, Socket to, Relay relay) {
      boolean fromClient = from == client;
      byte[] buffer = new byte[65_536];
      try {
        for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
          messages.incrementAndGet();
          stall.await();
          if (silenced) {
            continue;
          }
          if (fromClient) {
            relay.request(Arrays.copyOf(buffer, length));
          } else {
            relay.reply(Arrays.copyOf(buffer, length));
          }
        }
        stall.await();
        if (fromClient || !silenced) {
          to.shutdownOutput();
        }
      } catch (IOException | InterruptedException ended) {
        if (fromClient || !silenced) {
          close();
        }
      }
    }
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is gone either way.
    }
  }
}
