package io.github.batonlock.redis.internal;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.internal.Transport.Link;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A link to one server that is dialled when needed, and again after it fails. */
final class Line {
  /** The replies to a pipeline, and whether Redis may have run it twice. */
  record Replies(List<Object> all, boolean repeated) {
    List<?> list(int index) throws IOException {
      Object reply = all.get(index);
      if (reply instanceof List<?> list) {
        return list;
      }
      throw reply instanceof Refusal refusal ? refusal : new IOException("unexpected " + reply);
    }
  }

  private final Transport transport;
  private final Endpoint server;
  private final Duration timeout;
  private final AtomicReference<@Nullable CompletableFuture<Link>> current =
      new AtomicReference<>();
  private volatile Deadline dialGivenUpAt = Deadline.after(Duration.ZERO);
  private volatile boolean closed;

  Line(Transport transport, Endpoint server, Duration timeout) {
    this.transport = transport;
    this.server = server;
    this.timeout = timeout;
  }

  Replies exchange(List<String[]> commands, Deadline deadline) throws IOException {
    return exchange(commands, deadline, timeout);
  }

  /**
   * A link that was already open may have died unnoticed, so it gets only half of the time, and no
   * more than {@code firstTry}. The rest is for one more try on a new link.
   */
  Replies exchange(List<String[]> commands, Deadline deadline, Duration firstTry)
      throws IOException {
    CompletableFuture<Link> open = current.get();
    boolean reused = open != null && open.isDone();
    if (open != null && reused && (open.isCompletedExceptionally() || !open.join().isOpen())) {
      drop(open); // Nothing is sent on it, so the next try is not a repeat.
      reused = false;
    }
    if (open != null && reused) {
      try {
        Deadline sooner = deadline.orAfter(timeout).part(2).orAfter(firstTry);
        return new Replies(exchangeOn(open, commands, sooner), false);
      } catch (IOException e) {
        if (deadline.hasPassed()) {
          throw e;
        }
      }
    }
    return new Replies(exchangeOn(dial(), commands, deadline), reused);
  }

  /** Drops the link, so that the next exchange dials. */
  void hangUp() {
    CompletableFuture<Link> link = current.get();
    if (link != null) {
      drop(link);
    }
  }

  void close() {
    closed = true;
    CompletableFuture<Link> link = current.getAndSet(null);
    if (link != null) {
      var unused = link.thenAccept(Link::close);
    }
  }

  private List<Object> exchangeOn(
      CompletableFuture<Link> link, List<String[]> commands, Deadline deadline) throws IOException {
    Link connected;
    try {
      connected = deadline.await(link);
    } catch (IOException e) {
      // A slow dial goes on for the next caller. If each began anew, none might ever finish.
      if (link.isCompletedExceptionally() || (!link.isDone() && dialGivenUpAt.hasPassed())) {
        drop(link);
      }
      throw e;
    }
    try {
      return connected.exchange(commands, deadline.orAfter(timeout));
    } catch (IOException | RuntimeException | Error e) {
      drop(link); // A reply may still come, and be taken for the next request's.
      throw e;
    }
  }

  /** On a thread of its own, since name look-ups and an application's client ignore our timeout. */
  private CompletableFuture<Link> dial() {
    CompletableFuture<Link> dialled = new CompletableFuture<>();
    if (current.get() == null) {
      dialGivenUpAt = Deadline.forUpkeep(timeout);
    }
    CompletableFuture<Link> other = current.compareAndExchange(null, dialled);
    if (other != null) {
      return other;
    }
    if (closed) {
      dialled.completeExceptionally(new IOException("the connection was closed"));
      return dialled;
    }
    Threads.daemon("redis-connect", () -> connect(dialled)).start();
    return dialled;
  }

  private void connect(CompletableFuture<Link> dialled) {
    try {
      dialled.complete(transport.connect(server));
    } catch (Throwable e) {
      dialled.completeExceptionally(e);
    }
  }

  private void drop(CompletableFuture<Link> link) {
    if (current.compareAndSet(link, null)) {
      // Closing a TLS socket can block.
      var unused =
          link.thenAcceptAsync(Link::close, job -> Threads.daemon("redis-close", job).start());
    }
  }
}
