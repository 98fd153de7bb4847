package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.redis.internal.connection.Failures;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.protocol.AsyncCommand;
import io.lettuce.core.protocol.CommandType;
import io.lettuce.core.protocol.RedisHandshakeHandler;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the reason why a login or a TLS handshake was refused.
 *
 * <p>Lettuce closes such a connection first, and reports the reason afterwards. If the close is
 * quick, it reports only that the connection is gone. A wrong password or a rejected certificate
 * would then pass for an outage.
 */
final class LoginRefusals implements NettyCustomizer {
  private final Set<Attempt> underWay = ConcurrentHashMap.newKeySet();

  /**
   * One call to connect. It cannot tell which connection is its own, so it has the steps of every
   * login at its address meanwhile. A step gives its refusal, or null if it has none.
   */
  private record Attempt(SocketAddress address, Queue<Supplier<@Nullable Throwable>> steps) {}

  @Override
  public void afterChannelInitialized(Channel channel) {
    ChannelPipeline pipeline = channel.pipeline();
    ChannelHandlerContext login = pipeline.context(RedisHandshakeHandler.class);
    Witness witness = new Witness();
    pipeline.addBefore(login.name(), null, witness);
    ((RedisHandshakeHandler) login.handler())
        .channelInitialized()
        .thenRun(() -> pipeline.remove(witness));
  }

  /** Connects. A failure without a reason gets any refusal that the address gave meanwhile. */
  <C> C explaining(SocketAddress address, Supplier<C> connect) {
    Attempt attempt = new Attempt(address, new ConcurrentLinkedQueue<>());
    underWay.add(attempt);
    try {
      return connect.get();
    } catch (RedisConnectionException e) {
      if (!Failures.isHangUp(new IOException(e))) {
        throw e;
      }
      throw attempt.steps.stream()
          .map(Supplier::get)
          .filter(Objects::nonNull)
          .findFirst()
          .map(refusal -> new RedisConnectionException(e.getMessage(), refusal))
          .orElse(e);
    } finally {
      underWay.remove(attempt);
    }
  }

  /** Lettuce goes on after other errors, such as that of a server without {@code HELLO}. */
  private static @Nullable Throwable refusalOf(AsyncCommand<?, ?, ?> command) {
    if (!(command.handle((reply, failure) -> failure).getNow(null)
        instanceof RedisCommandExecutionException error)) {
      return null;
    }
    boolean endsLogin =
        command.getType().equals(CommandType.AUTH)
            || command.getType().equals(CommandType.SELECT)
            || String.valueOf(error.getMessage()).startsWith("WRONGPASS");
    return endsLogin ? error : null;
  }

  /**
   * Watches one connection until it has logged in. It notes a command before it is sent, because a
   * callback on the reply might run only after Lettuce has reported the failure.
   */
  private final class Witness extends ChannelDuplexHandler {
    private @Nullable SocketAddress address;

    @Override
    public void connect(
        ChannelHandlerContext context,
        SocketAddress remote,
        SocketAddress local,
        ChannelPromise promise) {
      address = remote;
      var unused = context.connect(remote, local, promise);
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
      for (Object sent : message instanceof Collection<?> batch ? batch : List.of(message)) {
        if (sent instanceof AsyncCommand<?, ?, ?> command) {
          note(() -> refusalOf(command));
        }
      }
      var unused = context.write(message, promise);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      note(() -> Failures.causeOf(failure, SSLException.class));
      context.fireExceptionCaught(failure);
    }

    private void note(Supplier<@Nullable Throwable> step) {
      underWay.stream()
          .filter(attempt -> attempt.address.equals(address))
          .forEach(attempt -> attempt.steps.add(step));
    }
  }
}
