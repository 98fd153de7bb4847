package io.github.batonlock.tck;

import io.github.batonlock.internal.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * A TCP proxy on loopback that knows no protocol. A message is whatever one read returns, in either
 * direction and on any connection.
 */
final class Proxy implements AutoCloseable {
  enum Mode {
    OPEN,
    /** Ends every connection, old and new. */
    DOWN,
    /** Accepts connections, and passes nothing on. */
    SILENT
  }

  enum Fault {
    /** Drops the message and ends every connection. New ones work. */
    CUT("is cut"),
    /** Drops the message and goes down. */
    FAIL("goes down"),
    /** Passes on all but the message's last byte, which splits a pipeline, and goes down. */
    TEAR("goes down within"),
    /** Holds the message back until {@link Trap#resume}. Other connections work. */
    STALL("stalls");

    final String verb;

    Fault(String verb) {
      this.verb = verb;
    }
  }

  /** A fault that waits for its message. */
  static final class Trap {
    private final Fault fault;
    private final AtomicInteger countdown;
    private final CountDownLatch resumed = new CountDownLatch(1);
    private volatile boolean sprung;

    private Trap(Fault fault, int message) {
      this.fault = fault;
      this.countdown = new AtomicInteger(message);
    }

    boolean hasSprung() {
      return sprung;
    }

    /** Lets a stalled message go on, and disarms a trap that has not sprung. */
    void resume() {
      countdown.set(0);
      resumed.countDown();
    }
  }

  private final Address target;
  private final Consumer<String> log;
  private final ServerSocket listener;
  private final String url;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicInteger messages = new AtomicInteger();
  private volatile Mode mode = Mode.OPEN;
  private volatile CountDownLatch silence = new CountDownLatch(0);
  private volatile Trap trap = new Trap(Fault.CUT, 0);

  @SuppressWarnings("AddressSelection") // The URL needs an address that can be written in it.
  Proxy(Address target, Consumer<String> log) throws IOException {
    this.target = target;
    this.log = log;
    // A local server keeps its host name, so that its certificate still fits.
    InetAddress server = InetAddress.getByName(target.host());
    boolean local = server.isLoopbackAddress();
    listener = new ServerSocket(0, 128, local ? server : InetAddress.getByName("127.0.0.1"));
    url = target.urlWith(local ? target.host() : "127.0.0.1", listener.getLocalPort());
    Threads.daemon("tck-proxy", this::accept).start();
  }

  String url() {
    return url;
  }

  /** How many messages have come in so far. */
  int messages() {
    return messages.get();
  }

  /** Sets a fault for the given message from now, counting from 1. */
  Trap trap(Fault fault, int message) {
    Trap armed = new Trap(fault, message);
    trap = armed;
    return armed;
  }

  void set(Mode next) {
    CountDownLatch ending = silence;
    silence = new CountDownLatch(next == Mode.SILENT ? 1 : 0);
    mode = next;
    if (next == Mode.DOWN) {
      cut();
    }
    ending.countDown();
  }

  void cut() {
    List.copyOf(sockets).forEach(this::end);
  }

  @Override
  public void close() {
    set(Mode.DOWN);
    trap.resume();
    end(listener);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Threads.daemon("tck-proxy", () -> serve(client)).start();
      }
    } catch (IOException closed) {
      end(listener);
    }
  }

  private void serve(Socket client) {
    Socket server = new Socket();
    sockets.add(client);
    sockets.add(server);
    try {
      if (mode != Mode.DOWN) {
        server.connect(new InetSocketAddress(target.host(), target.port()));
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        Thread replies = Threads.daemon("tck-proxy", () -> pump(server, client, "reply"));
        replies.start();
        pump(client, server, "request");
        replies.join();
      }
    } catch (IOException | InterruptedException e) {
      log.accept("lost a new connection: " + e);
    } finally {
      end(client);
      end(server);
    }
  }

  private void pump(Socket from, Socket to, String kind) {
    byte[] buffer = new byte[65_536];
    try {
      for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
        messages.incrementAndGet();
        silence.await();
        Trap armed = trap;
        if (armed.countdown.decrementAndGet() == 0) {
          if (armed.fault == Fault.TEAR) {
            to.getOutputStream().write(buffer, 0, length - 1);
          }
          spring(armed, "a " + kind + " of " + length + " bytes");
        }
        to.getOutputStream().write(buffer, 0, length);
      }
      silence.await();
      to.shutdownOutput();
    } catch (IOException | InterruptedException ended) {
      end(from);
      end(to);
    }
  }

  private void spring(Trap armed, String message) throws IOException, InterruptedException {
    log.accept(armed.fault.verb + (armed.fault == Fault.TEAR ? " " : " at ") + message);
    if (armed.fault == Fault.STALL) {
      armed.sprung = true;
      armed.resumed.await();
      return;
    }
    if (armed.fault == Fault.CUT) {
      cut();
    } else {
      set(Mode.DOWN);
    }
    armed.sprung = true;
    throw new SocketException("Cut on purpose");
  }

  private void end(Closeable socket) {
    sockets.remove(socket);
    try {
      socket.close();
    } catch (IOException e) {
      log.accept("could not close a socket: " + e);
    }
  }
}
