package io.github.batonlock.releases;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A JVM whose threads take one lock over and over, until its input ends. It runs on the jars of
 * every release, so it may use only the API of the first.
 */
final class Node {
  /**
   * The turn that outlasts the lease, and a waiter's place in the queue, unless both are renewed.
   */
  static final int LONG_TURN = 50;

  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final Duration LONG_HOLD = Duration.ofSeconds(5);

  private final String name;
  private final OutputStream history;
  private final AtomicInteger turns = new AtomicInteger();
  private volatile boolean stopping;

  /** One thread's way to get a turn. Empty if it got none this time. */
  interface Contender {
    Optional<Lease> acquire() throws Exception;
  }

  private Node(String name, OutputStream history) {
    this.name = name;
    this.history = history;
  }

  static DistributedLock job(Locks locks) {
    return locks.lock("job").withLease(LEASE);
  }

  /** All nodes append to one history file. */
  static void run(String name, String historyFile, List<Contender> contenders) throws Exception {
    System.out.println(
        Locks.class.getProtectionDomain().getCodeSource().getLocation().toURI().getPath());
    try (OutputStream history = new FileOutputStream(historyFile, true)) {
      new Node(name, history).run(contenders);
    }
  }

  private void run(List<Contender> contenders) throws Exception {
    CompletionService<Void> threads =
        new ExecutorCompletionService<>(
            job -> {
              Thread thread = new Thread(job);
              thread.setDaemon(true);
              thread.start();
            });
    for (Contender contender : contenders) {
      threads.submit(() -> contendUntilStopped(contender));
    }
    threads.submit(
        () -> {
          System.in.readAllBytes();
          stopping = true;
          return null;
        });
    for (int i = 0; i <= contenders.size(); i++) {
      threads.take().get(); // The first failure, such as a lost lease, ends the JVM.
    }
  }

  private Void contendUntilStopped(Contender contender) throws Exception {
    while (!stopping) {
      try (Lease lease = contender.acquire().orElse(null)) {
        if (lease != null) {
          work(lease);
        }
      }
    }
    return null;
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
