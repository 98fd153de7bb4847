package io.github.batonlock.releases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A JVM that takes one lock over and over, until its input ends. It runs on the jars of every
 * release, so it may use only the API of the first.
 */
public final class ContendingNode {
  /**
   * The turn that outlasts the lease, and a waiter's place in the queue, unless both are renewed.
   */
  static final int LONG_TURN = 50;

  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final Duration LONG_HOLD = Duration.ofSeconds(5);
  private static final int WAITERS = 4;

  private final String name;
  private final DistributedLock lock;
  private final OutputStream history;
  private final AtomicInteger turns = new AtomicInteger();
  private volatile boolean stopping;

  private ContendingNode(String name, DistributedLock lock, OutputStream history) {
    this.name = name;
    this.lock = lock;
    this.history = history;
  }

  /** Takes its name, the URL, and the history file that all nodes append to. */
  public static void main(String[] args) throws Exception {
    System.out.println(
        Locks.class.getProtectionDomain().getCodeSource().getLocation().toURI().getPath());
    try (Locks locks = Locks.open(args[1]);
        OutputStream history = new FileOutputStream(args[2], true)) {
      new ContendingNode(args[0], locks.lock("job").withLease(LEASE), history).run();
    }
  }

  private void run() throws Exception {
    CompletionService<Void> threads =
        new ExecutorCompletionService<>(
            job -> {
              Thread thread = new Thread(job);
              thread.setDaemon(true);
              thread.start();
            });
    for (int i = 0; i < WAITERS; i++) {
      threads.submit(untilStopped(this::waitForTurn));
    }
    threads.submit(untilStopped(this::tryToJumpTheQueue));
    threads.submit(
        () -> {
          System.in.readAllBytes();
          stopping = true;
          return null;
        });
    for (int i = 0; i < WAITERS + 2; i++) {
      threads.take().get(); // The first failure, such as a lost lease, ends the JVM.
    }
  }

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  private Callable<Void> untilStopped(Step step) {
    return () -> {
      while (!stopping) {
        step.run();
      }
      return null;
    };
  }

  private void waitForTurn() throws IOException, InterruptedException {
    try (Lease lease = lock.acquire()) {
      work(lease);
    }
  }

  private void tryToJumpTheQueue() throws IOException, InterruptedException {
    try (Lease lease = lock.tryAcquire().orElse(null)) {
      if (lease != null) {
        work(lease);
      }
    }
    Thread.sleep(20);
  }

  private void work(Lease lease) throws IOException, InterruptedException {
    record("enter", lease);
    Thread.sleep(turns.incrementAndGet() == LONG_TURN ? LONG_HOLD.toMillis() : 1);
    record("leave", lease);
  }

  /** One write to a file opened for appending, so the file has the events of all nodes in order. */
  private void record(String event, Lease lease) throws IOException {
    history.write((event + " " + name + " " + lease.fencingToken() + "\n").getBytes(UTF_8));
  }
}
