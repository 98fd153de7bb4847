package io.github.batonlock.redis.jedis.internal;

import static io.github.batonlock.redis.internal.integration.RedisClients.field;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/** The transport on Jedis, for connections made from a URL or with an application's client. */
final class JedisTransport implements Transport {
  interface Connections {
    Connection open(Endpoint server) throws Exception;
  }

  private final Connections connections;
  private final Duration timeout;

  JedisTransport(Connections connections, Duration timeout) {
    this.connections = connections;
    this.timeout = timeout;
  }

  @Override
  public CommandConnection connect(Endpoint server) throws IOException {
    return new JedisConnection(open(server));
  }

  @Override
  public Subscription subscribe(
      Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd)
      throws IOException {
    JedisSubscription subscription = new JedisSubscription(open(server), onMessage);
    subscription.start(channel, onEnd, Deadline.after(timeout));
    return subscription;
  }

  @Override
  public boolean multiplexes() {
    return false;
  }

  static IOException translate(Exception failure) {
    JedisDataException refused = Failures.causeOf(failure, JedisDataException.class);
    return refused == null
        ? new IOException(failure)
        : new ErrorReply(String.valueOf(refused.getMessage()));
  }

  static void disconnect(Connection connection) {
    try {
      connection.disconnect();
    } catch (JedisException alreadyBroken) {
      // Jedis has closed the socket all the same.
    }
  }

  private Connection open(Endpoint server) throws IOException {
    try {
      return afterHandshake(connections.open(server));
    } catch (Exception e) {
      throw translate(e);
    }
  }

  /**
   * With no login to send, Jedis leaves the TLS handshake to the first write. A call would then
   * wait its whole timeout for each step of it, and a subscription for ever.
   */
  private Connection afterHandshake(Connection connection) throws IOException {
    // The protocol is null until the handshake has ended.
    if (socketOf(connection) instanceof SSLSocket tls && tls.getApplicationProtocol() == null) {
      try {
        tls.setSoTimeout((int) timeout.toMillis());
        tls.startHandshake();
      } catch (IOException e) {
        disconnect(connection);
        throw e;
      }
    }
    return connection;
  }

  private static @Nullable Object socketOf(Connection connection) {
    try {
      return field(Connection.class, "socket", connection);
    } catch (IllegalArgumentException unknownJedis) {
      return null; // Locks still work, with the handshake where Jedis does it.
    }
  }
}
