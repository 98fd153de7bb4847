package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.awaitOrGiveUp;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** One run on one topology. It inflicts the faults and records what happens, and judges nothing. */
final class Run {
  /** Longer than the checker allows, so that it sees a lock that stays stuck. */
  private static final Duration BEYOND_A_LEASE = Duration.ofNanos(2 * Progress.NEXT_REQUEST);

  private final Journal journal;
  private final Servers servers;
  private final Counters counters;
  private final List<WorkerProcess> workers = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** By target. Faults on different targets overlap; each target has one at a time. */
  private final Map<String, Future<?>> inForce = new HashMap<>();

  private Run(Journal journal, Servers servers, Counters counters) {
    this.journal = journal;
    this.servers = servers;
    this.counters = counters;
  }

  /** Leaves the history, and the logs of workers and servers, in the folder. */
  static void perform(Topology topology, Options options, Path folder)
      throws IOException, InterruptedException, ExecutionException {
    try (Journal journal = new Journal(Files.createDirectories(folder), "run");
        Servers servers = topology.start(journal);
        Counters counters = new Counters(journal)) {
      Run run = new Run(journal, servers, counters);
      try {
        run.start(
            new WorkerProcess.Setting(
                folder, journal, topology, servers, counters.port(), options.seed()),
            options.workersOn(topology));
        Plan plan = new Plan(topology, run.workers.size(), options.seed());
        run.inflictAll(plan, options.faultsOn(topology), options);
        run.finish();
      } finally {
        run.threads.shutdownNow();
        for (WorkerProcess worker : run.workers) {
          worker.close();
        }
        for (var log : servers.logs().entrySet()) {
          Files.writeString(folder.resolve(log.getKey() + ".log"), log.getValue());
        }
      }
    }
  }

  private void start(WorkerProcess.Setting setting, List<Worker.Kind> kinds) throws IOException {
    for (Name name : Name.values()) {
      journal.record("lock", name, name.lease().toNanos(), name.lowestLimit(), name.highestLimit());
    }
    Name.withUse(Name.Use.GROUPED).forEach(name -> journal.record("grouped", name));
    Name.withUse(Name.Use.CROWDED).forEach(name -> journal.record("crowded", name));
    if (setting.topology().waitsForReplicas()) {
      journal.record("replicated");
    }
    for (Worker.Kind kind : kinds) {
      workers.add(new WorkerProcess(setting, workers.size(), kind));
    }
    workers.forEach(WorkerProcess::awaitReady);
    // A new JVM may take seconds to connect, which an early calm would count against the lock.
    awaitOrGiveUp(
        PATIENCE, () -> workers.stream().allMatch(each -> counters.sections(each.process()) > 0));
  }

  private void inflictAll(Plan plan, int faults, Options options)
      throws InterruptedException, ExecutionException {
    long start = System.nanoTime();
    for (int done = 0;
        done < faults && System.nanoTime() - start < options.timeOnEach().toNanos();
        done++) {
      if (done > 0 && done % options.calmEvery() == 0) {
        calm();
      }
      if (done > 0 && done % Plan.DECK == 0) {
        System.out.println("  " + done + " faults so far");
      }
      begin(plan.next());
    }
    calm();
  }

  private void begin(Fault fault) throws InterruptedException, ExecutionException {
    boolean store = fault.kind().hitsStore();
    String target = store ? "store" : "worker" + fault.target();
    Thread.sleep(fault.pauseMillis());
    Future<?> previous = inForce.get(target);
    if (previous != null) {
      previous.get();
    }
    journal.record("fault", fault.kind(), store ? fault.name() : target, fault.millis());
    Callable<Fault> infliction =
        () -> {
          if (store) {
            servers.inflict(fault);
          } else {
            workers.get(fault.target()).inflict(fault);
          }
          return fault;
        };
    inForce.put(target, threads.submit(infliction));
  }

  /** Lets the faults end, and then leaves everyone alone until work has resumed or is overdue. */
  private void calm() throws InterruptedException, ExecutionException {
    for (Future<?> fault : inForce.values()) {
      fault.get();
    }
    long start = System.nanoTime();
    counters.resetSections();
    awaitOrGiveUp(
        Name.LONGEST_LEASE.plus(BEYOND_A_LEASE),
        () ->
            Arrays.stream(Name.values()).allMatch(this::hasResumed)
                && workers.stream().allMatch(worker -> counters.sections(worker.process()) > 1));
    String processes = workers.stream().map(WorkerProcess::process).collect(joining(","));
    journal.recordAt(start, "calm", System.nanoTime(), processes);
  }

  /** Some of the sections that end in a calm are those of leases that were lost before it. */
  private boolean hasResumed(Name name) {
    return counters.sections(name)
        >= 2 * (name.use == Name.Use.CROWDED ? Progress.TURNS_OF_A_CROWD : 1);
  }

  private void finish() throws IOException, InterruptedException {
    for (WorkerProcess worker : workers) {
      worker.askToStop();
    }
    for (WorkerProcess worker : workers) {
      worker.awaitExit();
    }
    // Wait up to one lease for the keys of killed workers to lapse. A key with longer to live is a
    // leftover, so do not wait for it.
    long lease = Name.LONGEST_LEASE.toMillis();
    awaitOrGiveUp(
        Name.LONGEST_LEASE,
        () -> servers.contents().values().stream().noneMatch(left -> left >= 0 && left <= lease));
    servers.contents().forEach((key, millisLeft) -> journal.record("key", key, millisLeft));
    journal.record("end");
  }
}
