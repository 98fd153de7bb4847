package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.Transport.CommandConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A connection to one server. It connects on first use, and again after a failure. */
public final class ReconnectingConnection {
  /** The replies to a pipeline, and whether Redis may have run it twice. */
  public record Replies(List<Object> all, boolean repeated) {
    public List<?> list(int index) throws IOException {
      Object reply = all.get(index);
      if (reply instanceof List<?> list) {
        return list;
      }
      throw reply instanceof ErrorReply error ? error : new IOException("unexpected " + reply);
    }
  }

  private final Transport transport;
  private final Endpoint server;
  private final Duration timeout;
  private final AtomicReference<@Nullable CompletableFuture<CommandConnection>> current =
      new AtomicReference<>();
  private volatile @Nullable CompletableFuture<CommandConnection> answered;
  private volatile Deadline abandonConnectAt = Deadline.after(Duration.ZERO);
  private volatile boolean closed;

  public ReconnectingConnection(Transport transport, Endpoint server, Duration timeout) {
    this.transport = transport;
    this.server = server;
    this.timeout = timeout;
  }

  public Replies exchange(List<String[]> commands, Deadline deadline) throws IOException {
    return exchange(commands, deadline, timeout);
  }

  /**
   * Sends a pipeline and returns its replies.
   *
   * <p>A connection that is already open may have died unnoticed. If it fails, or does not answer
   * within half of the time, the pipeline is sent once more on a new connection. {@code firstTry}
   * can shorten that first wait further.
   */
  public Replies exchange(List<String[]> commands, Deadline deadline, Duration firstTry)
      throws IOException {
    CompletableFuture<CommandConnection> open = alreadyOpen();
    if (open != null) {
      try {
        Deadline sooner = deadline.atMost(timeout).dividedBy(2).atMost(firstTry);
        return new Replies(exchangeOn(open, commands, sooner), false);
      } catch (IOException e) {
        if (deadline.hasPassed()) {
          throw e;
        }
      }
    }
    return new Replies(exchangeOn(connectInBackground(), commands, deadline), open != null);
  }

  /**
   * Whether it has answered, and is not known to have died since. Being connected proves less, as a
   * load balancer connects for a server that is gone.
   */
  @SuppressWarnings("ReferenceEquality") // Each attempt to connect is one future.
  boolean isWorking() {
    CompletableFuture<CommandConnection> connection = current.get();
    return connection != null && connection == answered && connection.join().isOpen();
  }

  /** Drops the connection. The next exchange makes a new one. */
  public void disconnect() {
    CompletableFuture<CommandConnection> connection = current.get();
    if (connection != null) {
      drop(connection);
    }
  }

  public void close() {
    closed = true;
    CompletableFuture<CommandConnection> connection = current.getAndSet(null);
    if (connection != null) {
      var unused = connection.thenAccept(CommandConnection::close);
    }
  }

  /**
   * Null if there is no connection yet, or if it is known to be dead. Nothing is sent on a dead
   * one, so the try on the next connection does not count as a repeat.
   */
  private @Nullable CompletableFuture<CommandConnection> alreadyOpen() {
    CompletableFuture<CommandConnection> connection = current.get();
    if (connection == null || !connection.isDone()) {
      return null;
    }
    if (connection.isCompletedExceptionally() || !connection.join().isOpen()) {
      drop(connection);
      return null;
    }
    return connection;
  }

  private List<Object> exchangeOn(
      CompletableFuture<CommandConnection> connection, List<String[]> commands, Deadline deadline)
      throws IOException {
    CommandConnection connected;
    try {
      connected = deadline.await(connection);
    } catch (IOException e) {
      // A slow attempt to connect is left running for the next caller. If each caller started a new
      // attempt, none might ever finish.
      if (connection.isCompletedExceptionally()
          || (!connection.isDone() && abandonConnectAt.hasPassed())) {
        drop(connection);
      }
      throw e;
    }
    try {
      List<Object> replies = connected.exchange(commands, deadline.atMost(timeout));
      answered = connection;
      return replies;
    } catch (IOException | RuntimeException | Error e) {
      drop(connection); // A late reply would be mistaken for the next request's.
      throw e;
    }
  }

  /** Connects on another thread, because DNS and an application's client ignore our timeout. */
  private CompletableFuture<CommandConnection> connectInBackground() {
    CompletableFuture<CommandConnection> connecting = new CompletableFuture<>();
    if (current.get() == null) {
      abandonConnectAt = Deadline.forBackgroundWork(timeout);
    }
    CompletableFuture<CommandConnection> other = current.compareAndExchange(null, connecting);
    if (other != null) {
      return other;
    }
    if (closed) {
      connecting.completeExceptionally(new IOException("the connection was closed"));
      return connecting;
    }
    Threads.daemon("redis-connect", () -> connect(connecting)).start();
    return connecting;
  }

  private void connect(CompletableFuture<CommandConnection> connecting) {
    try {
      connecting.complete(transport.connect(server));
    } catch (Throwable e) {
      connecting.completeExceptionally(e);
    }
  }

  private void drop(CompletableFuture<CommandConnection> connection) {
    if (current.compareAndSet(connection, null)) {
      // Closing a TLS socket can block.
      var unused =
          connection.thenAcceptAsync(
              CommandConnection::close, job -> Threads.daemon("redis-close", job).start());
    }
  }
}
