package io.github.batonlock.examples.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockException;
import io.github.batonlock.Locks;
import io.github.batonlock.spi.StoreConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;

/**
 * Three workers share a scheduled job. This class knows no backend: the classpath decides.
 *
 * <p>It takes the store's URL from {@code BATON_URL}, where a list of processes does not show it,
 * and exits with 0 if all that it saw was right, 1 if the lock misbehaved, and 2 if the store could
 * not be used.
 */
public final class Demo implements AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final int PAGES = 8;
  private static final long MILLIS_PER_PAGE = 850;

  /** Random, so that the demo meets nobody's real lock, and no other run of itself. */
  private final String name = "baton-demo:nightly-report:" + UUID.randomUUID();

  private final List<Worker> workers = new ArrayList<>();
  private final Queue<Lease> leases = new ConcurrentLinkedQueue<>();
  private final Report report = new Report();
  private long startedAt;

  /** Each has a {@code Locks} of its own, as it would have in a process of its own. */
  private record Worker(String label, Locks locks, DistributedLock lock) {}

  private record Run(Worker worker, Lease lease) {}

  /** What the lock protects. Like a well-made table, it refuses a token below one it has seen. */
  private static final class Report {
    private long highestToken = Long.MIN_VALUE;

    boolean write(long token) {
      highestToken = Math.max(highestToken, token);
      return token == highestToken;
    }
  }

  private Demo() {}

  /** Runs the demo and exits. */
  public static void main(String[] args) throws InterruptedException {
    System.setProperty("java.util.logging.SimpleFormatter.format", "          (log)     %5$s%n");
    int status = 0;
    try (Demo demo = new Demo()) {
      demo.connect(System.getenv().getOrDefault("BATON_URL", "memory:"));
      Run first = demo.fireTheJobEverywhere();
      demo.outlastTheLease(first);
      demo.loseTheLock(first);
      demo.takeOver(first);
      System.out.println("\nAll as promised.");
    } catch (AssertionError wrong) {
      System.err.println("\nWRONG: " + wrong.getMessage());
      status = 1;
    } catch (LockException | IllegalArgumentException | IllegalStateException e) {
      System.err.println("\nThe demo could not run. " + e.getMessage());
      status = 2;
    }
    System.exit(status);
  }

  private void connect(String given) {
    // A bare `memory:` is private to one Locks, and the workers have to meet.
    String url = given.matches("(?i)\\s*memory:[\\s/]*") ? "memory:demo" : given;
    for (String label : List.of("worker-1", "worker-2", "worker-3")) {
      Locks locks = Locks.builder().url(url).label(label).lease(LEASE).build();
      Worker worker = new Worker(label, locks, locks.lock(name));
      workers.add(worker);
      check(worker.lock.holder().isEmpty(), "a name that nobody has used is held.");
    }
    System.out.println("Store:   " + StoreConfig.of(url));
    System.out.println("Lock:    " + name + ", with a lease of " + LEASE.toSeconds() + " s");
    startedAt = System.nanoTime();
  }

  private Run fireTheJobEverywhere() {
    heading("1. Three workers fire the same scheduled job, and one runs it");
    Phaser together = new Phaser(workers.size());
    List<CompletableFuture<Optional<Run>>> fired = new ArrayList<>();
    for (Worker worker : workers) {
      fired.add(
          CompletableFuture.supplyAsync(
              () -> {
                together.arriveAndAwaitAdvance();
                return fire(worker);
              },
              job -> new Thread(job, "scheduler").start()));
    }
    List<Run> runs = fired.stream().map(Demo::outcome).flatMap(Optional::stream).toList();
    check(runs.size() == 1, runs.size() + " workers got the lock, and not one.");
    return runs.get(0);
  }

  private void outlastTheLease(Run run) throws InterruptedException {
    heading("2. The job outlasts its lease, and the watchdog keeps the lock");
    Worker rival = otherThan(run.worker);
    for (int page = 1; page <= PAGES; page++) {
      Thread.sleep(MILLIS_PER_PAGE);
      check(run.lease.isValid(), run.worker.label + " lost its lease in mid-job.");
      check(tryLock(rival).isEmpty(), rival.label + " got in while the job was running.");
      check(report.write(run.lease.fencingToken()), "the holder's write was refused.");
      String left = holderSeenBy(rival).remaining().map(Demo::seconds).orElse("no end");
      say(
          run.worker.label,
          "writes page " + page + "; lease left: " + left + "; " + rival.label + " is kept out");
    }
  }

  private void loseTheLock(Run run) throws InterruptedException {
    heading("3. The holder loses the lock, and is told");
    BlockingQueue<LeaseLostException> told = new ArrayBlockingQueue<>(1);
    run.lease.onLost(told::add);
    Worker operator = otherThan(run.worker);
    say("operator", "deletes the lock, as a failover might");
    check(operator.lock.forceRelease(holderSeenBy(operator)), "the lock could not be deleted.");

    LeaseLostException loss = told.poll(LEASE.toMillis(), MILLISECONDS);
    if (loss == null) {
      throw new AssertionError(run.worker.label + " was not told of its loss within a lease.");
    }
    check(!run.lease.isValid(), "the lost lease still says that it is valid.");
    say(run.worker.label, "is told at its next renewal, with the reason " + loss.reason());
  }

  private void takeOver(Run stale) {
    heading("4. Another takes over with a higher token, and the stale write is refused");
    Run next =
        fire(otherThan(stale.worker))
            .orElseThrow(() -> new AssertionError("nobody could take the free lock."));
    long newToken = next.lease.fencingToken();
    long oldToken = stale.lease.fencingToken();
    check(newToken > oldToken, "token " + newToken + " is not above " + oldToken + ".");
    check(report.write(newToken), "the new holder's write was refused.");
    say(next.worker.label, "writes with token " + newToken + ": accepted");
    check(!report.write(oldToken), "the stale write was accepted.");
    say(stale.worker.label, "writes with token " + oldToken + ": refused");

    check(!stale.lease.release(), "the lost lease was released as if nothing had happened.");
    check(next.lease.release(), next.worker.label + " lost its lease too.");
    check(next.worker.lock.holder().isEmpty(), "the lock is still held after its release.");
    say(next.worker.label, "finishes and releases; nothing is left held");
  }

  @Override
  public void close() {
    leases.forEach(Lease::release);
    workers.forEach(worker -> worker.locks.close());
  }

  private Optional<Run> fire(Worker worker) {
    Optional<Lease> lease = tryLock(worker);
    say(
        worker.label,
        lease
            .map(held -> "gets the lock with token " + held.fencingToken() + ", and runs the job")
            .orElse("finds it busy, and skips"));
    return lease.map(held -> new Run(worker, held));
  }

  private Optional<Lease> tryLock(Worker worker) {
    Optional<Lease> lease = worker.lock.tryAcquire();
    lease.ifPresent(leases::add);
    return lease;
  }

  private Worker otherThan(Worker worker) {
    return workers.get((workers.indexOf(worker) + 1) % workers.size());
  }

  private static Holder holderSeenBy(Worker worker) {
    return worker.lock.holder().orElseThrow(() -> new AssertionError("the lock has vanished."));
  }

  private static <T> T outcome(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof LockException failure ? failure : e;
    }
  }

  private static void check(boolean right, String otherwise) {
    if (!right) {
      throw new AssertionError(otherwise);
    }
  }

  private static void heading(String text) {
    System.out.println("\n" + text);
  }

  private void say(String who, String what) {
    String time = seconds(Duration.ofNanos(System.nanoTime() - startedAt));
    System.out.println(String.format("%8s  %-8s  %s", time, who, what));
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }
}
