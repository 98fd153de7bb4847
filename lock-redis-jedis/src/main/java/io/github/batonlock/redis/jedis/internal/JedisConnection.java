package io.github.batonlock.redis.jedis.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Sends pipelines on one Jedis connection.
 *
 * <p>Jedis silently reopens a closed connection, without logging in and on database 0. So this
 * class never closes the connection during an exchange, and never uses it after closing it.
 */
final class JedisConnection implements Transport.CommandConnection {
  private final Connection connection;
  private final ReentrantLock inUse = new ReentrantLock();
  private volatile boolean closed;

  JedisConnection(Connection connection) {
    this.connection = connection;
  }

  @Override
  public List<Object> exchange(List<String[]> commands, Deadline deadline) throws IOException {
    inUse.lock();
    try {
      if (closed || !connection.isConnected()) {
        throw new IOException("the connection was closed");
      }
      connection.setSoTimeout(deadline.millisLeft());
      if (Tokens.SUPPORTED) {
        connection.reAuthenticate(); // Sends AUTH only if there is a new token, as a pool does.
      }
      commands.forEach(this::send);
      List<Object> replies = new ArrayList<>(commands.size());
      while (replies.size() < commands.size()) {
        connection.setSoTimeout(deadline.millisLeft());
        replies.add(plain(connection.getMany(1).get(0)));
      }
      return replies;
    } catch (JedisException e) {
      closed = true;
      throw new IOException(e);
    } finally {
      inUse.unlock();
      disconnectIfClosed();
    }
  }

  @Override
  public void close() {
    closed = true;
    disconnectIfClosed();
  }

  private void disconnectIfClosed() {
    if (closed && inUse.tryLock()) {
      try {
        JedisTransport.disconnect(connection);
      } finally {
        inUse.unlock();
      }
    }
  }

  private void send(String[] command) {
    byte[] name = command[0].getBytes(UTF_8);
    CommandArguments arguments = new CommandArguments(() -> name);
    for (int i = 1; i < command.length; i++) {
      // The cast picks the only overload that all Jedis versions have.
      arguments.add((Object) command[i].getBytes(UTF_8));
    }
    connection.sendCommand(arguments);
  }

  private static @Nullable Object plain(@Nullable Object reply) {
    if (reply instanceof byte[] bytes) {
      return new String(bytes, UTF_8);
    }
    if (reply instanceof List<?> list) {
      return list.stream().map(JedisConnection::plain).toList();
    }
    return reply instanceof JedisDataException refused ? JedisTransport.translate(refused) : reply;
  }
}
