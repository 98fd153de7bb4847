package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.awaitOrGiveUp;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/** A JVM whose threads work under their locks, until its input is closed. */
final class Worker {
  private static final int LOOK_EVERY_MILLIS = 20;
  private static final Duration THREADS_END_WITHIN = Duration.ofSeconds(5);

  private final String process;
  private final Journal journal;
  private final Locks locks;
  private final int countersPort;
  private final AtomicLong lastId = new AtomicLong();
  private volatile boolean stopping;

  private Worker(String process, Journal journal, Locks locks, int countersPort) {
    this.process = process;
    this.journal = journal;
    this.locks = locks;
    this.countersPort = countersPort;
  }

  /** Arguments: folder, process, provider, URL, the counters' port, seed, whether it is broken. */
  public static void main(String[] args) throws IOException, InterruptedException {
    String process = args[1];
    Journal journal = new Journal(Path.of(args[0]), process);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          journal.record("error", process, thread.getName(), failure);
          failure.printStackTrace();
        });
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    LockStore store = open(args[2], args[3]);
    store = new WatchedStore(Boolean.parseBoolean(args[6]) ? new BrokenStore(store) : store);
    try (Locks locks = Locks.builder().store(store).label(process).build()) {
      new Worker(process, journal, locks, Integer.parseInt(args[4]))
          .run(new Random(Long.parseLong(args[5])));
    }

    awaitOrGiveUp(THREADS_END_WITHIN, () -> threadsBeyond(before).isEmpty());
    threadsBeyond(before).forEach(thread -> journal.record("thread", process, thread.getName()));
    journal.record("closed", process);
  }

  private static LockStore open(String provider, String url) {
    return ServiceLoader.load(LockProvider.class).stream()
        .map(ServiceLoader.Provider::get)
        .filter(found -> found.name().equals(provider))
        .findFirst()
        .orElseThrow()
        .open(StoreConfig.of(url));
  }

  /** PostgreSQL's driver starts one {@code Cleaner} for the whole JVM, and nothing can stop it. */
  private static List<Thread> threadsBeyond(Set<Thread> known) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> !known.contains(thread) && !thread.getName().equals("Cleaner-0"))
        .toList();
  }

  private void run(Random seeds) throws IOException, InterruptedException {
    List<Thread> threads = new ArrayList<>();
    for (Name name : Name.values()) {
      for (int i = 0; i < name.threads; i++) {
        Random random = new Random(seeds.nextLong());
        threads.add(new Thread(() -> work(name, random), "work-" + threads.size()));
      }
    }
    threads.forEach(Thread::start);
    System.out.println("ready");
    System.in.transferTo(OutputStream.nullOutputStream());
    stopping = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void work(Name name, Random random) {
    DistributedLock lock = locks.lock(name.toString()).withLease(name.lease());
    try (var counters = Counters.Connection.open(countersPort)) {
      while (!stopping) {
        long called = System.nanoTime();
        int limit = name.someLimit(random);
        Optional<Lease> lease = acquire(lock.sharedBy(limit), random);
        if (lease.isPresent()) {
          section(name, limit, lease.get(), called, counters, sectionMillis(name, random));
        }
        Thread.sleep(random.nextInt(400));
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Optional<Lease> acquire(DistributedLock lock, Random random)
      throws InterruptedException {
    try {
      return random.nextInt(4) == 0
          ? lock.tryAcquire()
          : lock.tryAcquire(Duration.ofMillis(random.nextInt(20, 3_000)));
    } catch (LockStoreException outage) {
      return Optional.empty();
    }
  }

  /** Few sections outlast the lease, but they fill about half of the time. */
  private static long sectionMillis(Name name, Random random) {
    long lease = name.lease().toMillis();
    return random.nextLong(lease) < 30 ? lease + random.nextLong(lease / 2) : random.nextLong(90);
  }

  /** An exclusive holder writes even if its lease is lost, so that the fence has work to do. */
  private void section(
      Name name, int limit, Lease lease, long called, Counters.Connection counters, long millis)
      throws IOException, InterruptedException {
    String id = process + "/" + lastId.incrementAndGet();
    long token = lease.fencingToken();
    journal.record("acquired", id, process, name, token, called, limit);
    lease.onLost(loss -> journal.record("told", id, loss.reason()));

    long value = limit == 1 ? counters.read(process, name, token) : 0;
    long end = System.nanoTime() + MILLISECONDS.toNanos(millis);
    while (look(id, lease) && System.nanoTime() < end && !stopping) {
      Thread.sleep(LOOK_EVERY_MILLIS);
    }
    if (limit == 1) {
      counters.write(process, name, token, value + 1);
    } else {
      counters.visit(process, name);
    }
    look(id, lease);

    journal.record("releasing", id);
    boolean kept = lease.release();
    journal.record("released", id, kept ? "kept" : "lost", WatchedStore.takeAnswer());
  }

  /** The clock is read first: a lease that is valid afterwards was valid then. */
  private boolean look(String id, Lease lease) {
    long now = System.nanoTime();
    boolean valid = lease.isValid();
    if (valid) {
      journal.recordAt(now, "valid", id);
    }
    return valid;
  }
}
