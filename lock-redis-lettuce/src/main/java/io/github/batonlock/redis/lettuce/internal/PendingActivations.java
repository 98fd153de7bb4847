package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.internal.time.Deadline;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Waits until Lettuce accepts commands on a connection that it has just returned.
 *
 * <p>Lettuce sends a password from a thread of the common pool. If the reply comes quickly, that
 * thread also ends the login: it queues the connection's activation on the event loop, and reports
 * the connection at once. Until the loop has run that task, commands are rejected.
 */
final class PendingActivations implements NettyCustomizer {
  /** A connection does not tell its event loop, so this has the loops of all connections. */
  private final Set<EventLoop> loops = ConcurrentHashMap.newKeySet();

  @Override
  public void afterChannelInitialized(Channel channel) {
    loops.add(channel.eventLoop());
  }

  /** Returns when each loop has run the tasks that it has now, or at the deadline. */
  void await(Deadline deadline) {
    loops.stream().map(loop -> loop.submit(() -> {})).toList().forEach(deadline::awaitQuietly);
  }
}
