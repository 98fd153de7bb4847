package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Answer;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Suspects;
import io.github.batonlock.tck.internal.model.Time;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One play of a scenario. It gives the scenario names of its own, records its calls for the report,
 * and cleans up after it.
 */
public final class ScenarioRun {

  public static final String TAG_START = "baton-tck-";
  public static final int TAG_LENGTH = TAG_START.length() + 12;

  private static final int THREADS = 4;
  private static final long CLEAN_UP_FOR = 5000;

  public final RuleRun run;
  public final ProviderUnderTest provider;

  /**
   * The unit for short leases and pauses, in milliseconds. It is time enough for a few calls, and
   * doubles each time the scenario has to be played again.
   */
  public final long tick;

  // The tag does not come from the seed, because two runs with one seed on one server must not
  // share a name.
  public final String tag = TAG_START + UUID.randomUUID().toString().substring(24);
  private final int doublings;
  private final LongAdder calls = new LongAdder();
  private final LongAdder exceptions = new LongAdder();
  private final AtomicReference<@Nullable Call> firstException = new AtomicReference<>();
  private final Timeline timeline = new Timeline();
  private final CountDownLatch stop;
  private final Set<Request> releasesDue = ConcurrentHashMap.newKeySet();
  private final Deque<Runnable> closers = new ConcurrentLinkedDeque<>();

  ScenarioRun(RuleRun run, long firstTick, int doublings, CountDownLatch stop) {
    this.run = run;
    this.provider = run.provider;
    this.tick = firstTick << doublings;
    this.doublings = doublings;
    this.stop = stop;
  }

  /** The time on the first play. Like the tick, it doubles when the scenario is played again. */
  public long stretched(long millis) {
    return millis << doublings;
  }

  /**
   * Makes a label into a name or owner id that no other play has. The tag replaces a "~" in the
   * label, or else goes in front.
   */
  public String unique(String label) {
    return label.contains("~") ? label.replace("~", tag) : tag + ":" + label;
  }

  public StoreClient client(int index) {
    return run.client(index);
  }

  /** Opens a client that is closed when the play ends. */
  public StoreClient open(String label, String url) {
    StoreClient client = openUnmanaged(label, () -> provider.open(url));
    atEnd(() -> close(client));
    return client;
  }

  /**
   * Like {@link #open}, but one new thread opens the client and makes all of its calls. A store
   * that has a connection for each thread then keeps to one connection.
   *
   * @param first runs on that thread before the client is opened
   */
  public StoreClient openOnOneThread(String label, String url, Runnable first) {
    ExecutorService thread = Executors.newSingleThreadExecutor(body -> Threads.daemon("tck", body));
    atEnd(thread::shutdownNow);
    StoreClient opened =
        RuleRun.result(
            CompletableFuture.supplyAsync(
                () -> {
                  first.run();
                  return open(label, url);
                },
                thread));
    return new StoreClient(label, opened.store(), thread);
  }

  /** Opens one more client, runs the steps on it, and closes it while the play goes on. */
  public void useAndClose(Consumer<StoreClient> steps) {
    StoreClient client =
        openUnmanaged("client " + (RuleRun.CLIENTS + 1), () -> provider.open(provider.url));
    try {
      steps.accept(client);
    } finally {
      close(client);
    }
    note(client.label(), "is closed");
  }

  /** Opens a client that the caller has to close. */
  public StoreClient openUnmanaged(String label, Supplier<LockStore> source) {
    try {
      return new StoreClient(label, watched(label, "open", source), null);
    } catch (RuntimeException e) {
      throw suspect("an open store", "open threw " + e)
          .suspecting(provider.isMissing() ? Rule.L1 : Rule.P1);
    }
  }

  /** Returns whether the store closed without an exception. */
  public boolean close(StoreClient client) {
    try {
      return watched(
          client.label(),
          "close",
          () -> {
            client.store().close();
            return true;
          });
    } catch (RuntimeException e) {
      note(client.label(), "close threw " + e);
      return false;
    }
  }

  /**
   * Lets a client connect and load its classes. Returns the time of its quickest call, in
   * nanoseconds.
   */
  public long warmUp(StoreClient client) {
    String name = unique("warm-up " + client.label());
    String owner = unique(client.label().replace(' ', '-') + "-" + Time.now());
    long quickest = Long.MAX_VALUE;
    for (Request request :
        List.of(
            Request.acquire(name, owner),
            Request.renew(name, owner),
            Request.release(name, owner))) {
      Call call = send(client, request);
      if (call.threw()) {
        record(call);
        throw threw(call);
      }
      quickest = Math.min(quickest, call.received() - call.sent());
    }
    return quickest;
  }

  /**
   * Runs the closer when the play ends. Closers run in the reverse of the order in which they were
   * added.
   */
  public void atEnd(Runnable closer) {
    closers.push(closer);
  }

  /** Calls into the provider, and fails the rule if that hangs. */
  public <T> T watched(String who, Object what, Supplier<T> call) {
    return run.hangDetector.during(this, who, what, call);
  }

  /** Makes a call and leaves it out of the report, for scenarios that make thousands. */
  public Call send(StoreClient client, Request request) {
    return send(client, request, () -> request.sendTo(client.store()));
  }

  public Call send(StoreClient client, Request request, Supplier<Answer> sender) {
    Supplier<Call> call =
        () -> watched(client.label(), request, () -> unwatched(client, request, sender));
    return client.thread() == null ? call.get() : RuleRun.result(startOn(client, call));
  }

  /**
   * Starts a call in the background. The rule does not fail if this call hangs, and the play may
   * end before it does.
   */
  public CompletableFuture<Call> start(StoreClient client, Request request) {
    note(client.label(), "starts " + request);
    return startOn(
        client, () -> record(unwatched(client, request, () -> request.sendTo(client.store()))));
  }

  /** Makes a call and records it. An exception from the store becomes its answer. */
  public Call attempt(StoreClient client, Request request) {
    return record(send(client, request));
  }

  /**
   * Makes a call and records it. The store should be healthy, so an exception from it is a suspect
   * finding.
   */
  public Call call(StoreClient client, Request request) {
    return answered(attempt(client, request));
  }

  public Call answered(Call call) {
    if (call.threw()) {
      throw threw(call);
    }
    return call;
  }

  /**
   * For scenarios in which threads compete: ends the play as suspect if any of its calls threw. The
   * store is healthy, so it has to settle a conflict itself, as by trying again.
   */
  public void requireAllAnswered() {
    Call first = firstException.get();
    if (first != null) {
      String count =
          String.format(Locale.ROOT, "%,d of %,d calls threw", exceptions.sum(), calls.sum());
      throw suspect(
              "an answer to every call, because the store is healthy and only threads compete",
              count + ". The first was " + withCause(record(first)))
          .suspecting(Rule.P1, Rule.M2);
    }
  }

  public Call record(Call call) {
    return record(call, "");
  }

  public Call record(Call call, String remark) {
    timeline.add(call, remark);
    return call;
  }

  public void note(String who, String what) {
    timeline.note(who, what);
  }

  /**
   * Repeats the step on several threads and clients until it returns false, or one of them fails.
   */
  public void onEveryThread(Predicate<StoreClient> step) {
    AtomicReference<@Nullable Finding> failure = new AtomicReference<>();
    IntStream.range(0, THREADS)
        .mapToObj(
            thread ->
                run.start(
                    () -> {
                      try {
                        while (failure.get() == null
                            && step.test(client(thread % RuleRun.CLIENTS))) {
                          sleep(0);
                        }
                      } catch (Finding finding) {
                        failure.compareAndSet(null, finding);
                      }
                      return thread;
                    }))
        .toList()
        .forEach(RuleRun::result);
    Finding finding = failure.get();
    if (finding != null) {
      throw finding;
    }
  }

  /** Ends the scenario if it has been stopped. {@code sleep(0)} checks only that. */
  public void sleep(long millis) {
    sleepUntil(Time.in(millis));
  }

  public void sleepUntil(long moment) {
    try {
      if (!stop.await(moment - Time.now(), TimeUnit.NANOSECONDS)) {
        return;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw Finding.cancelled();
  }

  /** Polls for up to about this long, and longer if the machine is slow to wake this thread. */
  public boolean await(long millis, BooleanSupplier condition) {
    for (long waited = 0; waited < millis; waited += 5) {
      if (condition.getAsBoolean()) {
        return true;
      }
      sleep(5);
    }
    return condition.getAsBoolean();
  }

  /**
   * Repeats a call until its answer is yes, or it was sent after the moment. Returns the last call.
   */
  public Call pollUntil(long moment, Supplier<Call> poll) {
    Call call = poll.get();
    while (!call.yes() && call.sent() <= moment) {
      sleep(tick / 3);
      call = poll.get();
    }
    return call;
  }

  public Finding broken(String expected, String happened) {
    return new Finding(Finding.Kind.BROKEN, report(expected, happened));
  }

  public Finding broken(String expected, Call call) {
    return broken(expected, call.toString());
  }

  public Finding suspect(String expected, String happened) {
    return new Finding(Finding.Kind.SUSPECT, report(expected, happened + " (on three tries)"));
  }

  /** Closes what the play opened, and releases what it may still hold. */
  void cleanUp(List<StoreClient> shared) {
    for (Runnable closer; (closer = closers.poll()) != null; ) {
      try {
        closer.run();
      } catch (RuntimeException e) {
        // The result is already decided, and the other closers must still run.
      }
    }
    long end = Time.in(CLEAN_UP_FOR);
    for (Request release : releasesDue) {
      if (shared.isEmpty() || Time.now() > end || send(shared.get(0), release).threw()) {
        return;
      }
    }
  }

  /**
   * Releases the name when the play ends. It is for a lock that the play would not otherwise know
   * to release.
   */
  public void releaseAtEnd(String name, String owner) {
    releasesDue.add(Request.release(name, owner));
  }

  private CompletableFuture<Call> startOn(StoreClient client, Supplier<Call> call) {
    return client.thread() == null
        ? run.start(call)
        : CompletableFuture.supplyAsync(call, client.thread());
  }

  private Call unwatched(StoreClient client, Request request, Supplier<Answer> sender) {
    Answer answer;
    long sent = Time.now();
    try {
      answer = sender.get();
    } catch (Throwable e) {
      answer = Answer.threw(e);
    }
    Call call = new Call(client.label(), request, sent, Time.now(), answer);
    calls.increment();
    if (call.threw()) {
      exceptions.increment();
      firstException.compareAndSet(null, call);
    }
    if (request.op() == Request.Op.RELEASE && call.yes()) {
      releasesDue.remove(request);
    } else if (request.lease() > CLEAN_UP_FOR && (call.yes() || call.threw())) {
      releaseAtEnd(request.name(), request.owner());
    }
    return call;
  }

  private Finding threw(Call call) {
    return suspect("an answer", withCause(call)).suspecting(Suspects.ofUnanswered(call.request()));
  }

  private static String withCause(Call call) {
    Throwable cause = Objects.requireNonNull(call.answer().failure()).getCause();
    return call + (cause == null ? "" : ", caused by " + cause);
  }

  private String report(String expected, String happened) {
    List<String> steps = timeline.lines();
    String text =
        (steps.isEmpty()
                ? ""
                : "Steps (ms when sent, ms when answered):\n" + String.join("\n", steps) + "\n")
            + ("Expected: " + expected + "\n")
            + ("Happened: " + happened);
    return text.replace(tag + ":", "").replace(tag, "~");
  }
}
