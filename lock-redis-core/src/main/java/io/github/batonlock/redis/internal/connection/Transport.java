package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * What Jedis or Lettuce must provide: connections to a given server. A transport does not route,
 * retry or reconnect, because the store has to know when a request may have been sent twice.
 *
 * <p>Connecting may block for as long as the client's own timeouts allow. If Redis answers with an
 * error meanwhile, such as for a wrong password, it is thrown as an {@link ErrorReply}.
 */
public interface Transport {
  /** A connection that is logged in and on the right database. */
  CommandConnection connect(Endpoint server) throws IOException;

  /**
   * A new connection that Redis has confirmed as subscribed. The callbacks do not block; {@code
   * onEnd} runs when the connection is known to be gone.
   */
  Subscription subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException;

  /** Whether many threads may use one connection at once. */
  boolean multiplexes();

  /** Frees what the transport made itself, and leaves an application's client open. */
  default void close() {}

  /** One TCP connection. After a failure, the caller closes it and does not use it again. */
  interface CommandConnection {
    /**
     * Sends the commands at most once, as a pipeline, and returns a reply for each: a {@code
     * String}, {@code Long}, {@link ErrorReply}, null, or a list of those.
     */
    List<Object> exchange(List<String[]> commands, Deadline deadline) throws IOException;

    /**
     * False if the connection is known to be gone. Jedis cannot know, as it reads only in a call.
     */
    default boolean isOpen() {
      return true;
    }

    /** May be called from any thread, and more than once. */
    void close();
  }

  /** A live subscription. */
  interface Subscription {
    /** May be called from any thread, and more than once. */
    void close();
  }
}
