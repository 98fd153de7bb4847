package io.github.batonlock.tck;

import io.github.batonlock.internal.time.Threads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One check of one rule. The provider is only ever called on the run's daemon threads, while the
 * caller's thread watches for a call that hangs.
 */
final class Run {
  static final int CLIENTS = 3;

  private static final long TURN = 50;
  private static final long SHORTEST_TICK = 150;
  private static final int FEW = 10;
  private static final int MAX_SUSPICIONS = 3;
  private static final int MAX_ATTEMPTS = 5;

  final Subject subject;
  final Random random;
  final Watch watch = new Watch();

  private final ExecutorService threads =
      Executors.newCachedThreadPool(body -> Threads.daemon("tck", body));
  private final List<Client> clients = new CopyOnWriteArrayList<>();
  private final Queue<CountDownLatch> stops = new ConcurrentLinkedQueue<>();
  private volatile boolean started;
  private volatile boolean cancelled;
  private volatile long latency;
  private volatile @Nullable String doubt;

  private Run(Subject subject, long seed) {
    this.subject = subject;
    this.random = new Random(seed);
  }

  /** An interrupt cancels the check, which still tidies up, and is left set. */
  static Verdict judge(Rule rule, Subject subject, long seed) {
    Run run = new Run(subject, seed);
    Finding finding = run.supervise(rule);
    if (finding == null) {
      return run.doubt == null
          ? new Verdict(Verdict.Status.PASS, "")
          : new Verdict(
              Verdict.Status.NOT_APPLICABLE,
              "inconclusive " + MAX_ATTEMPTS + " times, on a slow machine or store: " + run.doubt);
    }
    String detail = subject.censor(finding.text());
    return finding.kind == Finding.Kind.NOT_APPLICABLE
        ? new Verdict(Verdict.Status.NOT_APPLICABLE, detail)
        : new Verdict(
            Verdict.Status.FAIL,
            detail + "\nSeed: " + seed + " (to repeat it: -D" + Seeds.PROPERTY + "=" + seed + ")");
  }

  /** One of the clients that the run's trials share. */
  Client client(int index) {
    return clients.get(index);
  }

  void require(Class<?> ability, String lack) {
    if (!client(0).can(ability)) {
      throw Finding.notApplicable(lack);
    }
  }

  /** How many calls in a row fit in this time, kept within the bounds. */
  int affordable(long millis, int least, int most) {
    return (int) Math.max(least, Math.min(most, Time.nanos(millis) / Math.max(1, latency)));
  }

  /** Plays the scenarios side by side, and throws what shows the rule broken or not applicable. */
  void play(List<? extends Scenario> scenarios) {
    Finding finding = sideBySide(scenarios, this::playUntilSure);
    if (finding != null) {
      throw finding;
    }
  }

  /** For scenarios that open clients: a server may allow only so many connections. */
  void playFewAtOnce(List<? extends Scenario> scenarios) {
    Semaphore seats = new Semaphore(FEW);
    play(
        scenarios.stream()
            .<Scenario>map(
                scenario ->
                    trial -> {
                      seats.acquireUninterruptibly();
                      trial.atEnd(seats::release);
                      trial.sleep(0); // Ends here if the rule has been decided meanwhile.
                      scenario.play(trial);
                    })
            .toList());
  }

  void play(Scenario scenario) {
    play(List.of(scenario));
  }

  /** Plays each scenario once, and returns a proof of a fault if there is one. */
  @Nullable Finding firstBroken(List<? extends Scenario> scenarios) {
    return sideBySide(
        scenarios,
        (scenario, stop) -> {
          Finding finding = playOnce(scenario, 0, stop);
          return finding != null && finding.kind == Finding.Kind.BROKEN ? finding : null;
        });
  }

  <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  /** Waits for the work, and throws what it threw. The watch bounds the calls in it. */
  static <T> T result(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Finding finding ? finding : e;
    }
  }

  /** Closes every shared client, and only then opens new ones. */
  void reopen(Trial trial) {
    closeClients(trial);
    openClients(trial);
  }

  private @Nullable Finding supervise(Rule rule) {
    CompletableFuture<@Nullable Finding> outcome = start(() -> check(rule));
    try {
      while (true) {
        try {
          return outcome.get(TURN, TimeUnit.MILLISECONDS);
        } catch (TimeoutException running) {
          Finding hang = watch.age(TURN, started ? subject.patience() : subject.patienceAtStart());
          if (hang != null) {
            if (!started) {
              subject.stuckAtStart(() -> !outcome.isDone());
            }
            return hang;
          }
        } catch (InterruptedException e) {
          cancel();
        }
      }
    } catch (ExecutionException e) {
      return new Finding(Finding.Kind.BROKEN, "The check ended with " + e.getCause());
    } finally {
      if (cancelled) {
        Thread.currentThread().interrupt();
      }
      cancel();
      if (started) {
        threads.shutdownNow();
      } else {
        threads.shutdown(); // An interrupt would hide whether the first call ever ends by itself.
      }
    }
  }

  private void cancel() {
    cancelled = true;
    stops.forEach(CountDownLatch::countDown);
  }

  private @Nullable Finding check(Rule rule) {
    try {
      play(this::reopen);
      started = true;

      rule.check(this);
      return null;
    } catch (Finding finding) {
      return finding;
    } finally {
      playOnce(this::closeClients, 0, new CountDownLatch(1));
    }
  }

  /** Also warms each client up, and learns how long a call takes. */
  private void openClients(Trial trial) {
    for (int i = 0; i < CLIENTS; i++) {
      clients.add(trial.openUnowned("client " + (i + 1), subject::discover, subject.url));
    }
    latency = clients.stream().mapToLong(trial::warmUp).min().orElseThrow();
  }

  private void closeClients(Trial trial) {
    List<Client> open = List.copyOf(clients);
    clients.clear();
    open.stream().map(client -> start(() -> trial.close(client))).toList().forEach(Run::result);
  }

  private @Nullable Finding sideBySide(
      List<? extends Scenario> scenarios,
      BiFunction<Scenario, CountDownLatch, @Nullable Finding> player) {
    CountDownLatch stop = new CountDownLatch(1);
    stops.add(stop);
    if (cancelled) {
      throw Finding.cancelled();
    }
    Queue<Finding> findings = new ConcurrentLinkedQueue<>();
    List<CompletableFuture<Boolean>> games = new ArrayList<>();
    for (Scenario scenario : scenarios) {
      games.add(
          start(
              () -> {
                Finding finding = player.apply(scenario, stop);
                if (finding != null && finding.kind.compareTo(Finding.Kind.SUSPECT) <= 0) {
                  stop.countDown();
                }
                return finding != null && findings.add(finding);
              }));
    }
    games.forEach(Run::result);
    return findings.stream().min(Comparator.comparing(finding -> finding.kind)).orElse(null);
  }

  /** Plays again, with twice the time, whatever a slow machine could explain. */
  private @Nullable Finding playUntilSure(Scenario scenario, CountDownLatch stop) {
    int suspicions = 0;
    for (int attempt = 0; ; attempt++) {
      Finding finding = playOnce(scenario, attempt, stop);
      if (finding == null) {
        return null;
      }
      boolean suspect = finding.kind == Finding.Kind.SUSPECT;
      if (suspect ? ++suspicions == MAX_SUSPICIONS : finding.kind != Finding.Kind.INCONCLUSIVE) {
        return finding;
      }
      if (!suspect && attempt + 1 >= MAX_ATTEMPTS) {
        doubt = finding.text();
        return null;
      }
    }
  }

  private @Nullable Finding playOnce(Scenario scenario, int attempt, CountDownLatch stop) {
    long tick =
        Math.max(SHORTEST_TICK, 6 * Time.millis(latency)) << Math.min(attempt, MAX_ATTEMPTS);
    Trial trial = new Trial(this, tick, stop);
    try {
      scenario.play(trial);
      return null;
    } catch (Finding finding) {
      if (finding.scenario == null) {
        finding.scenario = scenario;
      }
      return finding;
    } catch (RuntimeException e) {
      return trial.suspect("no exception", "threw " + e);
    } finally {
      trial.tidy(clients);
    }
  }
}
