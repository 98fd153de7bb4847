package io.github.batonlock.internal.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.time.Scheduler;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The state behind one {@link io.github.batonlock.Election}, whose Javadoc describes the public
 * methods. It goes round: it stands, leads for a term, releases, and pauses. Only a term has a
 * thread, and the pause begins on that thread, so two terms never overlap.
 */
public final class Candidate {
  /** Keeps a task that fails at once from spinning, and lets a node that polls have a turn. */
  private static final long PAUSE = SECONDS.toNanos(1);

  /** How long a close waits for the store, once the task has ended. */
  private static final long PATIENCE = MILLISECONDS.toNanos(500);

  /** The user's task. */
  public interface Task {
    void run(Holding holding) throws Exception;
  }

  private static final class Term {
    final Holding holding;
    final CompletableFuture<Void> taskEnded = new CompletableFuture<>();
    final CompletableFuture<Void> released = new CompletableFuture<>();

    /** Set for as long as the task may be interrupted. */
    @Nullable Thread thread;

    Term(Holding holding) {
      this.holding = holding;
    }
  }

  private final String name;
  private final Terms terms;
  private final Task task;
  private final Waiting with;
  private final Consumer<Candidate> afterClose;
  private final @Nullable ClassLoader loader = Thread.currentThread().getContextClassLoader();
  private final Guard guard = new Guard();
  private final Scheduler.Alarm pause;

  private CompletableFuture<?> standing = new CompletableFuture<>();
  private volatile @Nullable Term latest;
  private volatile boolean closed;

  Candidate(String name, Terms terms, Task task, Waiting with, Consumer<Candidate> afterClose) {
    this.name = name;
    this.terms = terms.withInterrupt(false);
    this.task = task;
    this.with = with;
    this.afterClose = afterClose;
    this.pause = with.scheduler().alarm(this::stand);
  }

  public String name() {
    return name;
  }

  public boolean isLeader() {
    Term term = latest;
    return !closed && term != null && !term.taskEnded.isDone() && term.holding.isValid();
  }

  public void close() {
    stepDown();
    Term term = termOfAnotherThread();
    if (term != null) {
      await(term.taskEnded, with.scheduler().now() + Limits.LONGEST_WAIT.toNanos());
      await(term.released, with.scheduler().now() + PATIENCE);
    }
    afterClose.accept(this);
  }

  void stand() {
    CompletableFuture<Void> wait = new CompletableFuture<>();
    guard.run(() -> standing = wait);
    if (closed) {
      return;
    }
    long forEver = Limits.LONGEST_WAIT.toNanos();
    with.acquireAsync(
        name, terms, forEver, wait, got -> got.holding() != null && begin(got.holding()));
    // A wait goes on through an outage by itself. This is for a failure such as a wrong password.
    var unused =
        wait.exceptionally(
            failure -> {
              if (!closed) {
                with.events().electionFailed("Could not stand for '" + name + "'", failure);
                standAfterPause();
              }
              return null;
            });
  }

  /** Ends the wait or interrupts the task, for good. Does not block. */
  void stepDown() {
    guard.run(
        () -> {
          if (closed) {
            return;
          }
          closed = true; // First, so that the interrupted task finds that it no longer leads.
          Term term = latest;
          if (term != null && term.thread != null) {
            term.thread.interrupt();
          }
          pause.cancel();
          CompletableFuture<?> wait = standing;
          guard.afterwards(() -> wait.cancel(false));
        });
  }

  /** After {@link #stepDown}: waits for the task and its release, until that time at most. */
  void awaitRelease(long deadline) {
    Term term = termOfAnotherThread();
    if (term != null) {
      await(term.released, deadline);
    }
  }

  private boolean begin(Holding holding) {
    Term term = new Term(holding);
    guard.run(() -> latest = closed ? latest : term);
    if (!term.equals(latest)) {
      return false;
    }
    try {
      with.scheduler().startThread("leader-" + name, () -> lead(term));
    } catch (OutOfMemoryError noThread) {
      with.events().electionFailed("Could not start the task for '" + name + "'", noThread);
      term.taskEnded.complete(null);
      term.released.complete(null);
      standAfterPause();
      return false;
    }
    return true;
  }

  private void lead(Term term) {
    Thread self = Thread.currentThread();
    self.setContextClassLoader(loader);
    guard.run(() -> term.thread = self);
    term.holding.interruptOnLoss(self);
    try {
      if (isLeader()) {
        with.events().elected(term.holding);
        task.run(term.holding);
      }
    } catch (Throwable e) {
      boolean toldToStop = e instanceof InterruptedException || e instanceof LeaseLostException;
      if (!toldToStop || isLeader()) {
        with.events().electionFailed("The leader's task for '" + name + "' threw", e);
      }
    }
    guard.run(() -> term.thread = null);
    term.taskEnded.complete(null);
    try {
      with.releases().release(term.holding);
    } finally {
      term.released.complete(null);
      standAfterPause();
    }
  }

  private void standAfterPause() {
    guard.run(
        () -> {
          if (!closed) {
            pause.set(with.scheduler().now() + PAUSE);
          }
        });
  }

  /** The latest term, unless there is none or the caller is its task. */
  private @Nullable Term termOfAnotherThread() {
    return guard.<@Nullable Term>get(
        () -> {
          Term term = latest;
          return term == null || Thread.currentThread().equals(term.thread) ? null : term;
        });
  }

  /** Waits on the scheduler's signal, so that the fake and the simulation see the thread wait. */
  private void await(CompletableFuture<?> event, long deadline) {
    if (event.isDone()) {
      return;
    }
    Scheduler.Signal signal = with.scheduler().signal();
    Scheduler.Alarm timeUp = with.scheduler().alarm(signal::raise);
    timeUp.set(deadline);
    var unused = event.thenRun(signal::raise);
    signal.awaitUninterruptibly();
    timeUp.cancel();
  }
}
