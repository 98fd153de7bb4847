package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.spi.Sharing;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One check of one rule. It opens the clients that the rule's scenarios share, plays the scenarios,
 * and repeats those that a slow machine spoiled.
 *
 * <p>The provider is called only on the run's daemon threads. The caller's thread stays free to
 * notice a call that hangs.
 */
public final class RuleRun {
  public static final int CLIENTS = 3;

  private static final long POLL_INTERVAL = 50;
  private static final long SHORTEST_TICK = 150;
  private static final int MAX_WITH_OWN_CLIENTS = 10;

  /** A scenario fails at this many suspect findings. {@link ScenarioRun#suspect} words it. */
  private static final int MAX_SUSPICIONS = 3;

  private static final int MAX_ATTEMPTS = 7;
  private static final int MAX_DOUBLINGS = 5;

  public final Rule rule;
  public final Cases cases;
  public final ProviderUnderTest provider;
  final HangDetector hangDetector = new HangDetector();

  private final ExecutorService threads =
      Executors.newCachedThreadPool(body -> Threads.daemon("tck", body));
  private final List<StoreClient> clients = new CopyOnWriteArrayList<>();
  private final Queue<CountDownLatch> stops = new ConcurrentLinkedQueue<>();
  private volatile boolean started;
  private volatile boolean cancelled;

  /** The quickest call of the warm-up, in nanoseconds. */
  private volatile long latency;

  /** Set if a scenario proved nothing in all of its attempts: why the last one did not. */
  private volatile @Nullable String inconclusive;

  private RuleRun(Rule rule, ProviderUnderTest provider, long seed) {
    this.rule = rule;
    this.provider = provider;
    this.cases = new Cases(this, seed);
  }

  /**
   * Checks the rule. An interrupt cancels the check, which still releases its locks. The thread's
   * interrupt status stays set.
   */
  public static Verdict judge(
      Rule rule, ProviderUnderTest provider, long seed, Consumer<RuleRun> check) {
    RuleRun run = new RuleRun(rule, provider, seed);
    Finding finding = run.supervise(check);
    if (finding != null && finding.kind != Finding.Kind.NOT_APPLICABLE) {
      return new Verdict(
          Verdict.Status.FAIL,
          provider.redact(finding.text()),
          finding.suspects.isEmpty() ? Set.of(rule) : Set.copyOf(finding.suspects));
    }
    String inconclusive = run.inconclusive;
    if (inconclusive != null) {
      return new Verdict(
          Verdict.Status.UNDECIDED,
          "A scenario proved nothing in "
              + MAX_ATTEMPTS
              + " tries, with times up to "
              + (1 << MAX_DOUBLINGS)
              + " times as long. In the last, "
              + inconclusive
              + ". The machine or the store is too slow for this rule: its quickest call took "
              + ReportText.ms(Time.millis(run.latency))
              + ".");
    }
    return finding == null
        ? new Verdict(Verdict.Status.PASS, "")
        : new Verdict(Verdict.Status.NOT_APPLICABLE, provider.redact(finding.text()));
  }

  /** One of the clients that the run's scenarios share. */
  public StoreClient client(int index) {
    return clients.get(index);
  }

  public void require(Class<?> ability, String lack) {
    if (!client(0).can(ability)) {
      throw Finding.notApplicable(lack);
    }
  }

  public void requireSharing() {
    if (!client(0).shares()) {
      throw Finding.notApplicable(
          client(0).can(Sharing.class)
              ? "the Sharing that the store returns from ability() does not count, because it could"
                  + " go round a wrapper. Let "
                  + client(0).store().getClass().getName()
                  + " implement Sharing, or use Abilities.forward if it wraps a store that does"
              : "the store has no Sharing");
    }
  }

  /**
   * How many calls, one after another, the store can answer in this time. The result is kept within
   * the bounds.
   */
  public int callsWithin(long millis, int least, int most) {
    return (int) Math.max(least, Math.min(most, Time.nanos(millis) / Math.max(1, latency)));
  }

  /** Plays the scenarios side by side, and throws the gravest finding. */
  public void play(List<? extends Scenario> scenarios) {
    Optional<Finding> gravest = Finding.gravest(sideBySide(scenarios));
    if (gravest.isPresent()) {
      throw gravest.get();
    }
  }

  /**
   * Plays only a few scenarios at a time. It is for those that open clients, since a server may
   * limit its connections.
   */
  public void playInSmallGroups(List<? extends Scenario> scenarios) {
    play(takingTurns(scenarios, MAX_WITH_OWN_CLIENTS));
  }

  /** The same scenarios, of which no more than {@code atOnce} play at any moment. */
  static List<Scenario> takingTurns(List<? extends Scenario> scenarios, int atOnce) {
    Semaphore permits = new Semaphore(atOnce);
    return scenarios.stream()
        .<Scenario>map(
            scenario ->
                play -> {
                  permits.acquireUninterruptibly();
                  play.atEnd(permits::release);
                  play.sleep(0); // Ends here if the rule has been decided meanwhile.
                  scenario.play(play);
                })
        .toList();
  }

  public void play(Scenario scenario) {
    play(List.of(scenario));
  }

  /**
   * Returns the finding of each scenario. One that fails stops those after it in the list, but not
   * those before it. So the failure that is reported does not depend on which thread was quickest.
   */
  List<Optional<Finding>> sideBySide(List<? extends Scenario> scenarios) {
    List<CountDownLatch> signals =
        Stream.generate(this::newStopSignal).limit(scenarios.size()).toList();
    List<CompletableFuture<Optional<Finding>>> plays = new ArrayList<>();
    for (int i = 0; i < scenarios.size(); i++) {
      int index = i;
      plays.add(
          start(
              () -> {
                Finding finding = playUntilSure(scenarios.get(index), signals.get(index));
                if (finding != null && finding.kind.compareTo(Finding.Kind.SUSPECT) <= 0) {
                  signals.stream().skip(index).forEach(CountDownLatch::countDown);
                }
                return Optional.ofNullable(finding);
              }));
    }
    return plays.stream().map(RuleRun::result).toList();
  }

  /** Plays the scenario on this thread, with no second attempt. Returns null if it passed. */
  @Nullable Finding playOnce(Scenario scenario) {
    return playOnce(scenario, 0, newStopSignal());
  }

  public <T> CompletableFuture<T> start(Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, threads);
  }

  /**
   * Waits for the work, and throws what it threw. It needs no timeout, because the hang detector
   * watches the calls in the work.
   */
  public static <T> T result(CompletableFuture<T> work) {
    try {
      return work.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof Finding finding ? finding : e;
    }
  }

  /**
   * Waits for all of the work, even if some of it fails, and only then throws the first failure.
   */
  public static <T> List<T> results(List<CompletableFuture<T>> work) {
    CompletableFuture.allOf(work.toArray(CompletableFuture<?>[]::new))
        .exceptionally(e -> null)
        .join();
    return work.stream().map(RuleRun::result).toList();
  }

  /** Closes every shared client, and only then opens new ones. */
  public void reopen(ScenarioRun play) {
    closeClients(play);
    openClients(play);
  }

  private @Nullable Finding supervise(Consumer<RuleRun> check) {
    CompletableFuture<@Nullable Finding> outcome = start(() -> withClients(check));
    try {
      while (true) {
        try {
          return outcome.get(POLL_INTERVAL, TimeUnit.MILLISECONDS);
        } catch (TimeoutException running) {
          Finding hang =
              hangDetector.age(
                  POLL_INTERVAL, started ? provider.hangLimit() : provider.hangLimitAtStart());
          if (hang != null) {
            if (!started) {
              provider.stuckAtStart(() -> !outcome.isDone());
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
        // No interrupt: later rules need to know whether the first call ever ends by itself.
        threads.shutdown();
      }
    }
  }

  private void cancel() {
    cancelled = true;
    stops.forEach(CountDownLatch::countDown);
  }

  private @Nullable Finding withClients(Consumer<RuleRun> check) {
    try {
      play(this::reopen);
      started = true;
      check.accept(this);
      return null;
    } catch (Finding finding) {
      return finding;
    } finally {
      playOnce(this::closeClients, 0, new CountDownLatch(1));
    }
  }

  /** Also warms each client up, and learns how long a call takes. */
  private void openClients(ScenarioRun play) {
    for (int i = 0; i < CLIENTS; i++) {
      clients.add(play.openUnmanaged("client " + (i + 1), () -> provider.open(provider.url)));
    }
    latency = clients.stream().mapToLong(play::warmUp).min().orElseThrow();
  }

  private void closeClients(ScenarioRun play) {
    List<StoreClient> open = List.copyOf(clients);
    clients.clear();
    open.stream().map(client -> start(() -> play.close(client))).toList().forEach(RuleRun::result);
  }

  /** A latch that stops a scenario. Cancelling the run counts it down. */
  private CountDownLatch newStopSignal() {
    CountDownLatch stop = new CountDownLatch(1);
    stops.add(stop);
    if (cancelled) {
      throw Finding.cancelled();
    }
    return stop;
  }

  /**
   * Plays the scenario. If a slow machine could explain the finding, plays it again with twice the
   * time.
   */
  private @Nullable Finding playUntilSure(Scenario scenario, CountDownLatch stop) {
    int suspicions = 0;
    for (int attempt = 0; ; attempt++) {
      Finding finding = playOnce(scenario, attempt, stop);
      if (finding == null) {
        return null;
      }
      switch (finding.kind) {
        case SUSPECT -> {
          if (++suspicions == MAX_SUSPICIONS) {
            return finding;
          }
        }
        case INCONCLUSIVE -> {
          if (attempt + 1 >= MAX_ATTEMPTS) {
            inconclusive = finding.text();
            return null;
          }
        }
        default -> {
          return finding;
        }
      }
    }
  }

  private @Nullable Finding playOnce(Scenario scenario, int attempt, CountDownLatch stop) {
    long tick = Math.max(SHORTEST_TICK, 6 * Time.millis(latency));
    ScenarioRun play = new ScenarioRun(this, tick, Math.min(attempt, MAX_DOUBLINGS), stop);
    try {
      scenario.play(play);
      return null;
    } catch (Finding finding) {
      return finding;
    } catch (RuntimeException e) {
      return play.suspect("no exception", "threw " + e);
    } finally {
      play.cleanUp(clients);
    }
  }
}
