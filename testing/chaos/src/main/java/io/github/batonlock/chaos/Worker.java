package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.awaitOrGiveUp;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.batonlock.Locks;
import io.github.batonlock.chaos.Caller.Part;
import io.github.batonlock.chaos.Caller.Turn;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;

/** A JVM whose threads work under their locks, until its input is closed. */
final class Worker {
  /** Which Baton it runs on. So that it can be {@code OLD}, this class uses only the first API. */
  enum Kind {
    CURRENT,
    BROKEN,
    OLD
  }

  private static final int LOOK_EVERY_MILLIS = 20;
  private static final Duration THREADS_END_WITHIN = Duration.ofSeconds(5);

  private final String process;
  private final Journal journal;
  private final Caller caller;
  private final int countersPort;
  private volatile boolean stopping;

  private Worker(String process, Journal journal, Caller caller, int countersPort) {
    this.process = process;
    this.journal = journal;
    this.caller = caller;
    this.countersPort = countersPort;
  }

  /** Arguments: folder, process, provider, URL, the counters' port, seed, kind. */
  public static void main(String[] args) throws IOException, InterruptedException {
    String process = args[1];
    Kind kind = Kind.valueOf(args[6]);
    Journal journal = new Journal(Path.of(args[0]), process);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          journal.record("error", process, thread.getName(), failure);
          failure.printStackTrace();
        });
    Set<Thread> before = Thread.getAllStackTraces().keySet();

    LockStore store = wrap(open(args[2], args[3]), kind);
    try (Locks locks = Locks.builder().store(store).label(process).build();
        Caller caller =
            kind == Kind.OLD ? new OldCaller(locks) : new MixedCaller(locks, journal, process)) {
      new Worker(process, journal, caller, Integer.parseInt(args[4]))
          .run(new Random(Long.parseLong(args[5])));
    }

    awaitOrGiveUp(THREADS_END_WITHIN, () -> threadsBeyond(before).isEmpty());
    threadsBeyond(before).forEach(thread -> journal.record("thread", process, thread.getName()));
    journal.record("closed", process);
  }

  private static LockStore wrap(LockStore store, Kind kind) {
    return switch (kind) {
      case CURRENT -> new WatchedStore(store);
      case BROKEN -> new WatchedStore(new BrokenStore(store));
      case OLD -> store; // Its API cannot pass a store's queue through a wrapper.
    };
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
    for (Name name : caller.names()) {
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
    try (var counters = Counters.Connection.open(countersPort)) {
      while (!stopping) {
        long called = System.nanoTime();
        Optional<Turn> turn = caller.ask(name, random);
        if (turn.isPresent()) {
          section(turn.get(), called, counters, name.someSectionMillis(random));
        }
        Thread.sleep(name.somePauseMillis(random));
      }
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  /** An exclusive holder writes even if its lease is lost, so that the fence has work to do. */
  private void section(Turn turn, long called, Counters.Connection counters, long millis)
      throws IOException, InterruptedException {
    Map<Name, Long> values = new EnumMap<>(Name.class);
    for (Part part : turn.parts()) {
      long token = part.lease().fencingToken();
      journal.record(
          "acquired", id(part), process, part.name(), token, called, part.limit(), turn.way());
      part.lease().onLost(loss -> journal.record("told", id(part), loss.reason()));
      if (part.limit() == 1) {
        values.put(part.name(), counters.read(process, part.name(), token));
      }
    }

    long end = System.nanoTime() + MILLISECONDS.toNanos(millis);
    while (look(turn) && System.nanoTime() < end && !stopping) {
      Thread.sleep(LOOK_EVERY_MILLIS);
    }
    for (Part part : turn.parts()) {
      Long value = values.get(part.name());
      if (value != null) {
        counters.write(process, part.name(), part.lease().fencingToken(), value + 1);
      } else {
        counters.visit(process, part.name());
      }
    }
    look(turn);
    release(turn);
  }

  private void release(Turn turn) {
    turn.parts().forEach(part -> journal.record("releasing", id(part)));
    WatchedStore.forgetAnswers();
    boolean keptAll = turn.release().getAsBoolean();
    // From here on, release() only repeats a lease's answer.
    if (turn.parts().stream().anyMatch(part -> part.lease().isValid())
        || turn.parts().stream().allMatch(part -> part.lease().release()) != keptAll) {
      journal.record(
          "error", process, "a release left a lease valid, or misreported a loss:", turn);
    }
    for (Part part : turn.parts()) {
      boolean kept = part.lease().release();
      journal.record(
          "released", id(part), kept ? "kept" : "lost", WatchedStore.answerFor(part.name()));
    }
  }

  /** The clock is read first: a lease that is valid afterwards was valid then. */
  private boolean look(Turn turn) {
    long now = System.nanoTime();
    List<Part> valid = turn.parts().stream().filter(part -> part.lease().isValid()).toList();
    valid.forEach(part -> journal.recordAt(now, "valid", id(part)));
    return valid.size() == turn.parts().size();
  }

  private String id(Part part) {
    return process + "/" + part.number();
  }
}
