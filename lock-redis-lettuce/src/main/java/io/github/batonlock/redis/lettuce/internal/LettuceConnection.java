package io.github.batonlock.redis.lettuce.internal;

import static io.lettuce.core.codec.StringCodec.UTF8;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Transport;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisException;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.Command;
import io.lettuce.core.protocol.CommandArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A pipeline on one Lettuce connection, which any number of threads may share. */
final class LettuceConnection implements Transport.CommandConnection {
  private final ConnectionHandle<StatefulRedisConnection<String, String>> handle;

  LettuceConnection(ConnectionHandle<StatefulRedisConnection<String, String>> handle) {
    this.handle = handle;
  }

  @Override
  public List<Object> exchange(List<String[]> commands, Deadline deadline) throws IOException {
    List<AsyncCommand<String, String, Object>> sent = new ArrayList<>(commands.size());
    commands.forEach(command -> sent.add(command(command)));
    try {
      ensureOpen();
      if (sent.size() == 1) {
        var unused = handle.connection.dispatch(sent.get(0));
      } else {
        handle.connection.dispatch(sent);
      }
      List<Object> replies = new ArrayList<>(sent.size());
      for (AsyncCommand<String, String, Object> command : sent) {
        replies.add(reply(command, deadline));
      }
      return replies;
    } catch (IOException | RedisException e) {
      sent.forEach(command -> command.cancel(false));
      throw new IOException(e);
    }
  }

  @Override
  public boolean isOpen() {
    return !handle.isClosed();
  }

  @Override
  public void close() {
    handle.close();
  }

  private void ensureOpen() throws IOException {
    if (handle.isClosed()) {
      throw new IOException("the connection was closed");
    }
  }

  private static Object reply(AsyncCommand<String, String, Object> command, Deadline deadline)
      throws IOException {
    try {
      return deadline.await(command);
    } catch (IOException e) {
      // getError() cannot tell an error reply, because a broken connection sets it too.
      if (e.getCause() instanceof RedisCommandExecutionException refused) {
        return new ErrorReply(String.valueOf(refused.getMessage()));
      }
      throw e;
    }
  }

  private static AsyncCommand<String, String, Object> command(String[] words) {
    CommandArgs<String, String> args = new CommandArgs<>(UTF8);
    for (int i = 1; i < words.length; i++) {
      args.add(words[i].getBytes(UTF_8));
    }
    return new AsyncCommand<>(
        new Command<>(CommandType.valueOf(words[0]), new PlainOutput(), args));
  }
}
