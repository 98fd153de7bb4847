package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** A scripted transport in which each attempt to connect waits until the test lets it go on. */
public final class GatedTransport extends ScriptedTransport {
  public final Semaphore mayConnect = new Semaphore(0);

  /** Those that still wait, or have failed, count too. */
  public final AtomicInteger attempts = new AtomicInteger();

  @Override
  public CommandConnection connect(Endpoint server) throws IOException {
    attempts.incrementAndGet();
    mayConnect.acquireUninterruptibly();
    return super.connect(server);
  }
}
