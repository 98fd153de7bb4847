package io.github.batonlock.tck.internal.network;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * A proxy on loopback that can inject a fault at a chosen message: the first from now, the second,
 * and so on.
 */
public final class FaultInjectingProxy extends TcpProxy {
  /** How the proxy treats all traffic. */
  public enum Mode {
    OPEN,
    /** Ends every connection, old and new. */
    DOWN,
    /** Accepts connections, and passes nothing on. */
    SILENT
  }

  /** What the proxy does at the chosen message. */
  public enum Fault {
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

  /** A fault that is set for a later message. It springs when that message arrives. */
  public static final class Trap {
    private final Fault fault;
    private final int target;
    private final String marker;
    private final Set<Connection> marked = ConcurrentHashMap.newKeySet();
    private final AtomicInteger counted = new AtomicInteger();
    private final CountDownLatch resumed = new CountDownLatch(1);
    private volatile boolean sprung;

    private Trap(Fault fault, int target, String marker) {
      this.fault = fault;
      this.target = target;
      this.marker = marker;
    }

    /** How many messages have counted towards the one that it waits for. */
    public int counted() {
      return counted.get();
    }

    public boolean hasSprung() {
      return sprung;
    }

    /** Lets a stalled message go on, and disarms a trap that has not sprung. */
    public void resume() {
      resumed.countDown();
    }

    private boolean springsAt(Connection connection, byte[] message) {
      if (resumed.getCount() == 0) {
        return false;
      }
      // Without its zero bytes, ASCII that was sent as UTF-16 is found too.
      if (new String(message, StandardCharsets.ISO_8859_1).replace("\0", "").contains(marker)) {
        marked.add(connection);
      }
      return marked.contains(connection) && counted.incrementAndGet() == target;
    }
  }

  private final Address target;
  private final Consumer<String> log;
  private final String url;
  private final AtomicInteger opened = new AtomicInteger();

  /** At first one that never springs, because messages count from 1. */
  private volatile Trap trap = new Trap(Fault.CUT, 0, "");

  private FaultInjectingProxy(
      InetAddress address, String host, Address target, Consumer<String> log) throws IOException {
    super(address, 0);
    this.target = target;
    this.log = log;
    this.url = target.urlWith(host, port());
    start();
  }

  @SuppressWarnings("AddressSelection") // The URL needs an address that can be written in it.
  public static FaultInjectingProxy to(Address target, Consumer<String> log) throws IOException {
    // If the server is local, the proxy uses the same host name, so that the server's TLS
    // certificate still matches.
    String host =
        InetAddress.getByName(target.host()).isLoopbackAddress() ? target.host() : "127.0.0.1";
    return new FaultInjectingProxy(InetAddress.getByName(host), host, target, log);
  }

  public String url() {
    return url;
  }

  /** How many connections have been opened so far. */
  public int connectionsOpened() {
    return opened.get();
  }

  /**
   * Sets a fault for the given message from now, counting from 1. A connection's messages count
   * from the first that contains the marker, which keeps the fault away from logins and health
   * checks. With an empty marker they all count.
   */
  public Trap trap(Fault fault, int message, String marker) {
    Trap armed = new Trap(fault, message, marker);
    trap = armed;
    return armed;
  }

  public void set(Mode next) {
    switch (next) {
      case OPEN -> heal();
      case DOWN -> refuse();
      case SILENT -> stall();
    }
  }

  @Override
  public void close() {
    super.close();
    trap.resume();
  }

  @Override
  protected InetSocketAddress target() {
    return new InetSocketAddress(target.host(), target.port());
  }

  @Override
  protected void couldNotConnect(IOException cause) {
    log.accept("lost a new connection: " + cause);
  }

  @Override
  protected Relay relayFor(Connection connection) {
    opened.incrementAndGet();
    return new Relay() {
      @Override
      public void request(byte[] message) throws IOException, InterruptedException {
        pass(connection, "request", message, connection::sendToServer);
      }

      @Override
      public void reply(byte[] message) throws IOException, InterruptedException {
        pass(connection, "reply", message, connection::sendToClient);
      }
    };
  }

  private interface Destination {
    void send(byte[] bytes) throws IOException;
  }

  private void pass(Connection connection, String kind, byte[] message, Destination to)
      throws IOException, InterruptedException {
    Trap armed = trap;
    if (armed.springsAt(connection, message)) {
      if (armed.fault == Fault.TEAR) {
        to.send(Arrays.copyOf(message, message.length - 1));
      }
      spring(armed, "a " + kind + " of " + message.length + " bytes");
    }
    to.send(message);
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
      refuse();
    }
    armed.sprung = true;
    throw new SocketException("Cut on purpose");
  }
}
