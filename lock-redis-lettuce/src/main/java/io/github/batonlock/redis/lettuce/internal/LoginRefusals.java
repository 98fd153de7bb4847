package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.redis.internal.connection.Failures;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.protocol.CompleteableCommand;
import io.lettuce.core.protocol.RedisHandshakeHandler;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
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
  private final NettyCustomizer next;

  /** A failure does not tell its connection, so this has the latest refusal at each address. */
  private final Map<SocketAddress, Throwable> latest = new ConcurrentHashMap<>();

  LoginRefusals(NettyCustomizer next) {
    this.next = next;
  }

  @Override
  public void afterBootstrapInitialized(Bootstrap bootstrap) {
    next.afterBootstrapInitialized(bootstrap);
  }

  @Override
  public void afterChannelInitialized(Channel channel) {
    next.afterChannelInitialized(channel);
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
    Throwable earlier = latest.get(address);
    try {
      return connect.get();
    } catch (RedisConnectionException e) {
      Throwable refusal = latest.get(address);
      boolean reasonLost =
          refusal != null && !refusal.equals(earlier) && Failures.isHangUp(new IOException(e));
      throw reasonLost ? new RedisConnectionException(e.getMessage(), refusal) : e;
    }
  }

  /** Watches one connection until it has logged in. */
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
      if (message instanceof CompleteableCommand<?> command) {
        command.onComplete((reply, failure) -> note(failure));
      }
      var unused = context.write(message, promise);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      note(failure);
      context.fireExceptionCaught(failure);
    }

    private void note(@Nullable Throwable failure) {
      if (address != null
          && failure != null
          && (failure instanceof RedisCommandExecutionException
              || Failures.causeOf(failure, SSLException.class) != null)) {
        latest.put(address, failure);
      }
    }
  }
}
