package io.github.batonlock.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.tck.internal.network.TcpProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A proxy in front of a test server that misbehaves on command. Where a fault picks a request, it
 * does so by a piece of the request's text.
 */
public final class FaultProxy extends TcpProxy {
  private final Set<Connection> subscribers = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
  private final AtomicInteger trapsSprung = new AtomicInteger();
  private volatile int targetPort;
  private volatile boolean losingReplies;
  private volatile long latencyNanos;
  private volatile UnaryOperator<byte[]> replyEditor = UnaryOperator.identity();

  private record Trap(String text, boolean deliverRequest) {}

  private FaultProxy(int targetPort) throws IOException {
    super(Ports.LOOPBACK, Ports.reserve());
    this.targetPort = targetPort;
    start();
  }

  /** Starts a proxy in front of a server. */
  public static FaultProxy to(RedisServer server) {
    return toPort(server.port());
  }

  /** Starts a proxy in front of a database. Its URL is {@code server.url(proxy.port())}. */
  public static FaultProxy to(SqlServer server) {
    return toPort(server.port());
  }

  /** Starts a proxy in front of a loopback port. */
  public static FaultProxy toPort(int port) {
    try {
      return new FaultProxy(port);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** {@code redis://127.0.0.1:PORT}. */
  public String url() {
    return "redis://" + Ports.HOST + ":" + port();
  }

  /** Sends new connections to another server, as a changed DNS name does. Open ones stay. */
  public void redirectTo(RedisServer server) {
    targetPort = server.port();
  }

  /** Silences the open connections for good, as a NAT that forgot them does. New ones work. */
  public void blackHole() {
    connections().forEach(Connection::silence);
  }

  /**
   * Like {@link #blackHole}, for the connections that have sent {@code SUBSCRIBE} or {@code
   * LISTEN}.
   */
  public void blackHoleSubscribers() {
    subscribers.forEach(Connection::silence);
  }

  /** Delivers requests, and closes each connection in place of its reply, until {@link #heal}. */
  public void loseReplies() {
    losingReplies = true;
  }

  /** Delivers the next request that contains this text, and closes in place of its reply. */
  public void loseNextReplyTo(String text) {
    trap.set(new Trap(text, true));
  }

  /** Closes the connection in place of delivering the next request that contains this text. */
  public void loseNextRequest(String text) {
    trap.set(new Trap(text, false));
  }

  /** How many requests {@link #loseNextReplyTo} and {@link #loseNextRequest} have caught. */
  public int caught() {
    return trapsSprung.get();
  }

  /** Adds this much to every round trip. Pipelined requests are delayed together, not in turn. */
  public void addLatency(Duration roundTrip) {
    latencyNanos = roundTrip.toNanos();
  }

  /** Passes the text of every reply through the editor. */
  public void editReplies(UnaryOperator<String> editor) {
    replyEditor = reply -> editor.apply(new String(reply, ISO_8859_1)).getBytes(ISO_8859_1);
  }

  /**
   * Ends every fault but the latency and the editing of replies. Silenced connections stay silent.
   */
  @Override
  public void heal() {
    losingReplies = false;
    trap.set(null);
    super.heal();
  }

  @Override
  protected InetSocketAddress target() {
    return Ports.address(targetPort);
  }

  @Override
  protected Relay relayFor(Connection connection) {
    return new FaultyRelay(connection);
  }

  private final class FaultyRelay implements Relay {
    private final Connection connection;
    private final Executor delayedRequests = Threads.pool("proxy-latency", 1);
    private boolean delayed;
    private volatile boolean loseReply;

    FaultyRelay(Connection connection) {
      this.connection = connection;
    }

    @Override
    public void request(byte[] message) throws IOException {
      String text = new String(message, ISO_8859_1);
      if (text.contains("SUBSCRIBE") || text.contains("LISTEN ")) {
        subscribers.add(connection);
      }
      Trap set = trap.get();
      if (set != null && text.contains(set.text) && trap.compareAndSet(set, null)) {
        trapsSprung.incrementAndGet();
        if (!set.deliverRequest) {
          throw new SocketException("Request lost on purpose");
        }
        loseReply = true;
      }
      // Once one request has been delayed, all go the same way, so that none overtakes it.
      delayed |= latencyNanos > 0;
      if (delayed) {
        long due = System.nanoTime() + latencyNanos;
        delayedRequests.execute(() -> deliverAt(due, message));
      } else {
        connection.sendToServer(message);
      }
    }

    @Override
    public void reply(byte[] message) throws IOException {
      if (loseReply || losingReplies) {
        throw new SocketException("Reply lost on purpose");
      }
      connection.sendToClient(replyEditor.apply(message));
    }

    private void deliverAt(long due, byte[] request) {
      for (long left; (left = due - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(left);
      }
      try {
        connection.sendToServer(request);
      } catch (IOException ended) {
        connection.close();
      }
    }
  }
}
