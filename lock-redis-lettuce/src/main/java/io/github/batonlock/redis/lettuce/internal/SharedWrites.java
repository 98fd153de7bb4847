package io.github.batonlock.redis.lettuce.internal;

import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;

/**
 * Lets the commands that the event loop finds waiting share a write to the socket. Lettuce would
 * make a system call for each. No command waits for one that has not come yet.
 */
final class SharedWrites implements NettyCustomizer {
  /** With more, Redis would stand idle while the client gathers them, and the client afterwards. */
  private static final int COMMANDS_IN_A_WRITE = 4;

  @Override
  public void afterChannelInitialized(Channel channel) {
    channel.pipeline().addLast(new FlushConsolidationHandler(COMMANDS_IN_A_WRITE, true));
  }
}
