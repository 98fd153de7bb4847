package io.github.batonlock.servers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A TCP proxy to a loopback port that misbehaves on command. It knows no protocol: where a fault
 * picks a request, it does so by a piece of its text.
 */
public final class FaultProxy implements AutoCloseable {
  private volatile int targetPort;
  private final ServerSocket listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private final AtomicReference<@Nullable Trap> trap = new AtomicReference<>();
  private final AtomicInteger trapsSprung = new AtomicInteger();
  private volatile CountDownLatch stall = new CountDownLatch(0);
  private volatile boolean refusing;
  private volatile boolean losingReplies;
  private volatile long latencyNanos;

  private record Trap(String text, boolean deliverRequest) {}

  private FaultProxy(int targetPort) throws IOException {
    this.targetPort = targetPort;
    this.listener = new ServerSocket(Ports.reserve(), 512, Ports.LOOPBACK);
  }

  /** Starts a proxy in front of a server. */
  public static FaultProxy to(RedisServer server) {
    return to(server.port());
  }

  /** Starts a proxy in front of a loopback port. */
  public static FaultProxy to(int port) {
    try {
      FaultProxy proxy = new FaultProxy(port);
      daemon(proxy::accept).start();
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The port for clients. */
  public int port() {
    return listener.getLocalPort();
  }

  /** {@code redis://127.0.0.1:PORT}. */
  public String url() {
    return "redis://" + Ports.HOST + ":" + port();
  }

  /** How many connections are open. */
  public int connections() {
    return links.size();
  }

  /** Sends new connections to another server, as a changed DNS name does. Open ones stay. */
  public void redirectTo(RedisServer server) {
    targetPort = server.port();
  }

  /** Closes every connection. New ones work. */
  public void cut() {
    links.forEach(Link::close);
  }

  /** Closes every connection, and each new one at once, until {@link #heal}. */
  public void refuse() {
    refusing = true;
    cut();
  }

  /** Holds back all bytes, on new connections too, and delivers them at {@link #heal}. */
  public synchronized void stall() {
    if (stall.getCount() == 0) {
      stall = new CountDownLatch(1);
    }
  }

  /** Silences the open connections for good, as a NAT that forgot them does. New ones work. */
  public void blackHole() {
    links.forEach(link -> link.silenced = true);
  }

  /** Like {@link #blackHole}, for the connections that have sent {@code SUBSCRIBE}. */
  public void blackHoleSubscribers() {
    links.stream().filter(link -> link.subscribed).forEach(link -> link.silenced = true);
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

  /** Ends every fault but the latency. Silenced connections stay silent. */
  public synchronized void heal() {
    refusing = false;
    losingReplies = false;
    trap.set(null);
    stall.countDown();
  }

  @Override
  public void close() {
    closeQuietly(listener);
    refuse();
    stall.countDown();
  }

  private void accept() {
    while (!listener.isClosed()) {
      try {
        new Link(listener.accept()).open();
      } catch (IOException closed) {
        // The loop's condition tells a closed proxy from one failed connection.
      }
    }
  }

  /** A client's connection and the one to the server that goes with it. */
  private final class Link {
    private final Socket client;
    private final Socket server = new Socket();
    private final ExecutorService delayLine = Executors.newSingleThreadExecutor(FaultProxy::daemon);
    private boolean delayed;
    private volatile boolean silenced;
    private volatile boolean subscribed;
    private volatile boolean loseReply;

    Link(Socket client) {
      this.client = client;
    }

    void open() {
      links.add(this);
      try {
        if (refusing) {
          close();
          return;
        }
        server.connect(Ports.address(targetPort));
        client.setTcpNoDelay(true);
        server.setTcpNoDelay(true);
        daemon(() -> pump(client)).start();
        daemon(() -> pump(server)).start();
      } catch (IOException serverDown) {
        close();
      }
    }

    private void pump(Socket from) {
      byte[] buffer = new byte[16_384];
      try {
        for (int n; (n = from.getInputStream().read(buffer)) >= 0; ) {
          stall.await();
          byte[] bytes = Arrays.copyOf(buffer, n);
          if (!silenced && !(from == client ? passRequest(bytes) : passReply(bytes))) {
            break;
          }
        }
        stall.await();
      } catch (IOException | InterruptedException | RejectedExecutionException ended) {
        // Either side may go at any moment.
      }
      if (from == client || !silenced) {
        close();
      }
    }

    private boolean passRequest(byte[] bytes) throws IOException {
      String text = new String(bytes, ISO_8859_1);
      subscribed |= text.contains("SUBSCRIBE");
      Trap set = trap.get();
      if (set != null && text.contains(set.text) && trap.compareAndSet(set, null)) {
        trapsSprung.incrementAndGet();
        if (!set.deliverRequest) {
          return false;
        }
        loseReply = true;
      }
      // Once one request has been delayed, all go the same way, so that none overtakes it.
      delayed |= latencyNanos > 0;
      if (delayed) {
        long due = System.nanoTime() + latencyNanos;
        delayLine.execute(() -> deliverAt(due, bytes));
      } else {
        server.getOutputStream().write(bytes);
      }
      return true;
    }

    private void deliverAt(long due, byte[] request) {
      for (long left; (left = due - System.nanoTime()) > 0; ) {
        LockSupport.parkNanos(left);
      }
      try {
        server.getOutputStream().write(request);
      } catch (IOException ended) {
        close();
      }
    }

    private boolean passReply(byte[] bytes) throws IOException {
      if (loseReply || losingReplies) {
        return false;
      }
      client.getOutputStream().write(bytes);
      return true;
    }

    void close() {
      closeQuietly(client);
      closeQuietly(server);
      delayLine.shutdown();
      links.remove(this);
    }
  }

  private static Thread daemon(Runnable work) {
    Thread thread = new Thread(work, "fault-proxy");
    thread.setDaemon(true);
    return thread;
  }

  private static void closeQuietly(Closeable socket) {
    try {
      socket.close();
    } catch (IOException alreadyBroken) {
      // It is gone either way.
    }
  }
}
