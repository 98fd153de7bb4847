package io.github.batonlock.redis.lettuce.internal;

import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;

/**
 * Makes connecting include the TLS handshake. With no command to send, Lettuce reports a connection
 * while the handshake still runs. A certificate that is then rejected would pass for an outage.
 */
final class HandshakeFirst implements NettyCustomizer {
  @Override
  public void afterChannelInitialized(Channel channel) {
    ChannelHandlerContext tls = channel.pipeline().context(SslHandler.class);
    if (tls != null) {
      channel.pipeline().addAfter(tls.name(), null, new Gate((SslHandler) tls.handler()));
    }
  }

  /** A handshake that fails sends its exception down the pipeline by itself. */
  private static final class Gate extends ChannelInboundHandlerAdapter {
    private final SslHandler tls;

    Gate(SslHandler tls) {
      this.tls = tls;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      if (tls.engine().getHandshakeStatus() == HandshakeStatus.NOT_HANDSHAKING) {
        context.fireChannelActive(); // With STARTTLS, it begins after the first command.
        return;
      }
      tls.handshakeFuture()
          .addListener(
              handshake -> {
                if (handshake.isSuccess()) {
                  context.fireChannelActive();
                }
              });
    }
  }
}
