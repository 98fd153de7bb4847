package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.Transport.CommandConnection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A link to one server that is dialled when needed, and again after it fails. */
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
   * A link that was already open may have died unnoticed, so it gets only half of the time, and no
   * more than {@code firstTry}. The rest is for one more try on a new link.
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

  /** Drops the link, so that the next exchange dials. */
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

  /** Null if there is no connection yet, or if it is known to be dead. */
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
      // A slow dial goes on for the next caller. If each began anew, none might ever finish.
      if (connection.isCompletedExceptionally()
          || (!connection.isDone() && abandonConnectAt.hasPassed())) {
        drop(connection);
      }
      throw e;
    }
    try {
      return connected.exchange(commands, deadline.atMost(timeout));
    } catch (IOException | RuntimeException | Error e) {
      drop(connection); // A reply may still come, and be taken for the next request's.
      throw e;
    }
  }

  /** On a thread of its own, since name look-ups and an application's client ignore our timeout. */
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
