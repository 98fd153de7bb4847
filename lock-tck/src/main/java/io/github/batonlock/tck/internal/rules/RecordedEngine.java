package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Locks} on one client, for one play of a scenario. This class stands between the engine
 * and the store, so that the engine's calls are recorded and watched for hangs like the kit's own.
 * It implements {@link Sharing} for the same reason, so only a rule that requires it may share.
 */
final class RecordedEngine implements LockStore, Sharing {
  final String label;

  private final Locks locks;
  private final ScenarioRun play;
  private final StoreClient client;
  private volatile @Nullable Call latestGrant;
  private volatile boolean renewalAnswered;
  private volatile boolean cutOff;
  private volatile boolean retired;
  private volatile boolean quiet;

  RecordedEngine(ScenarioRun play, StoreClient client, long lease) {
    this.play = play;
    this.client = client;
    this.label = client.label();
    this.locks =
        Locks.builder().store(this).lease(Duration.ofMillis(lease)).label("baton-tck").build();
    play.atEnd(locks::close);
  }

  /** Takes a name that nobody has held. The lease is released when the play ends. */
  Lease take(String name) {
    return take(locks.lock(name), "nobody has held this name");
  }

  /** Like {@link #take}, for a reader of a name that only readers hold. */
  Lease read(String name) {
    return take(locks.lock(name).shared(), "no writer has held this name");
  }

  private Lease take(DistributedLock lock, String why) {
    Optional<Lease> taken;
    try {
      taken = lock.tryAcquire();
    } catch (LockStoreException e) {
      throw latestGrant == null
          ? e
          : Finding.inconclusive("a grant came after its lease had ended");
    }
    Lease lease =
        taken.orElseThrow(
            () ->
                play.broken("a lease, because " + why, "tryAcquire() found it busy")
                    .suspecting(Rule.P1, Rule.H1));
    play.atEnd(lease::release);
    return lease;
  }

  /** Waits for a name. Returns empty if the time runs out or the thread is interrupted. */
  Optional<Lease> await(String name, long millis) {
    return play.watched(
        label,
        "a wait of " + ReportText.ms(millis),
        () -> {
          try {
            return locks.lock(name).tryAcquire(Duration.ofMillis(millis));
          } catch (InterruptedException e) {
            play.note(label, "is interrupted");
            return Optional.empty();
          }
        });
  }

  /** The owner id of the lease that {@link #take} returned last. */
  String owner() {
    return Objects.requireNonNull(latestGrant).request().owner();
  }

  boolean wasRenewalAnswered() {
    return renewalAnswered;
  }

  /** Fails every call from now on. This cuts off even a store that cannot be put behind a proxy. */
  void cutOff() {
    play.note(label, "is cut off");
    cutOff = true;
  }

  /**
   * Makes every release return false. Otherwise an engine that is cut off would keep retrying them
   * when it closes.
   */
  void retire() {
    retired = true;
  }

  /** Leaves the calls out of the report. */
  RecordedEngine quiet() {
    quiet = true;
    return this;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, Request.PLAIN);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    Call call = pass(Request.acquire(name, owner, lease.toMillis()).withLimit(limit));
    if (call.yes()) {
      latestGrant = call;
      return Attempt.granted(call.answer().token());
    }
    Duration remaining = call.answer().remaining();
    return remaining == null ? Attempt.busy() : Attempt.busy(remaining);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    boolean renewed = pass(Request.renew(name, owner, lease.toMillis())).yes();
    renewalAnswered = true;
    return renewed;
  }

  @Override
  public boolean release(String name, String owner) {
    return !retired && pass(Request.release(name, owner)).yes();
  }

  /**
   * Offers only the queue. Without batch renewal, each renewal passes through here and shows in the
   * report.
   */
  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return type == WaitQueue.class
        ? Abilities.forward(this, client.store(), type, UnaryOperator.identity())
        : Optional.empty();
  }

  private Call pass(Request request) {
    if (cutOff) {
      throw new StoreUnavailableException("The kit has cut this client off.", null);
    }
    Call call = quiet ? play.send(client, request) : play.attempt(client, request);
    Throwable failure = call.answer().failure();
    if (failure != null) {
      throw failure instanceof LockStoreException known
          ? known
          : new LockStoreException(failure.toString(), failure);
    }
    return call;
  }
}
