package io.github.batonlock.internal.time;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Baton's threads: named {@code baton-…}, daemons, and free of their creator's thread-locals. */
public final class Threads {
  private Threads() {}

  /** A thread that has not been started. */
  public static Thread daemon(String name, Runnable body) {
    Thread thread = new Thread(null, body, "baton-" + name, 0, false);
    thread.setDaemon(true);
    // On newer JDKs such a thread gets the system loader, which cannot see into a fat jar.
    thread.setContextClassLoader(Thread.currentThread().getContextClassLoader());
    return thread;
  }

  /**
   * Up to {@code size} threads that end when idle. A job that arrives after shutdown gets a thread
   * of its own, because someone may be waiting for it.
   */
  public static ThreadPoolExecutor pool(String name, int size) {
    return pool(name, size, new LinkedBlockingQueue<>());
  }

  /** Like {@link #pool}, but it starts a thread whenever none is idle. */
  static ThreadPoolExecutor growingPool(String name) {
    return pool(name, 0, new SynchronousQueue<>());
  }

  /** By the class's name, because Java 17 has no {@code Thread.isVirtual}. */
  static boolean isVirtual(Thread thread) {
    return thread.getClass().getName().equals("java.lang.VirtualThread");
  }

  private static ThreadPoolExecutor pool(String name, int size, BlockingQueue<Runnable> queue) {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            size,
            Integer.MAX_VALUE, // Unused with an unbounded queue, but lets the size be raised.
            60,
            TimeUnit.SECONDS,
            queue,
            body -> daemon(name, body),
            (job, closed) -> daemon(name, job).start());
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
