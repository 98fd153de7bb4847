package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Locks} on a client, for the length of one trial. The engine's calls to the store are
 * watched and reported like the kit's own.
 */
final class RecordedEngine implements LockStore {
  final String label;

  private final Locks locks;
  private final ScenarioRun play;
  private final StoreClient client;
  private volatile @Nullable Call latestGrant;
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

  /** Takes a name that nobody has held. The lease is released when the trial ends. */
  Lease take(String name) {
    Optional<Lease> taken;
    try {
      taken = locks.lock(name).tryAcquire();
    } catch (LockStoreException e) {
      throw latestGrant == null
          ? e
          : Finding.inconclusive("a grant came after its lease had ended");
    }
    Lease lease =
        taken.orElseThrow(() -> play.broken("a lease, because nobody has held this name", "busy"));
    play.atEnd(lease::release);
    return lease;
  }

  /** Waits for a name. An interrupt ends the wait with nothing, as its time running out does. */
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

  /** Fails every call from now on, for a store that no proxy can cut off. */
  void cutOff() {
    play.note(label, "is cut off");
    cutOff = true;
  }

  /** Keeps the engine from retrying releases, when it closes, on a store that is cut off. */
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
    Call call = pass(Request.acquire(name, owner, lease.toMillis()));
    if (call.yes()) {
      latestGrant = call;
      return Attempt.granted(call.answer().token());
    }
    Duration remaining = call.answer().remaining();
    return remaining == null ? Attempt.busy() : Attempt.busy(remaining);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return pass(Request.renew(name, owner, lease.toMillis())).yes();
  }

  @Override
  public boolean release(String name, String owner) {
    return !retired && pass(Request.release(name, owner)).yes();
  }

  /** Only the queue: renewals come one by one, so that the report shows them. */
  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return type == WaitQueue.class ? client.store().ability(type) : Optional.empty();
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
