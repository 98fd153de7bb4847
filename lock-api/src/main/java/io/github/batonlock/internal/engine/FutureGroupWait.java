package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.internal.engine.Group.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Group} for a future. Completing that future from outside frees what it took. */
final class FutureGroupWait {
  private final Group group;
  private final CompletableFuture<?> future;
  private final Predicate<Group.Outcome> deliver;
  private final Lifetime.Pass pass;
  private final Waiting with;
  private volatile Round round = new Round();

  /**
   * For {@code deliver}, see {@link Engine#acquireAllAsync}. The pass ends when no lock is left to
   * free.
   */
  FutureGroupWait(
      Group group,
      CompletableFuture<?> future,
      Predicate<Group.Outcome> deliver,
      Lifetime.Pass pass,
      Waiting with) {
    this.group = group;
    this.future = future;
    this.deliver = deliver;
    this.pass = pass;
    this.with = with;
  }

  void start() {
    var unused = future.handle((result, failure) -> round.end.cancel(false));
    round.start();
  }

  private void startAgain() {
    round = new Round();
    if (future.isDone()) {
      pass.endInBackground();
    } else {
      round.start();
    }
  }

  /**
   * The caller hears only after the releases, so that it finds the locks free if it tries again.
   */
  private void freeAndThen(List<Holding> leases, Runnable next) {
    Runnable orFail =
        () -> {
          try {
            next.run();
          } catch (RuntimeException e) {
            future.completeExceptionally(e);
          }
        };
    var unused =
        with.releases().discardAllAsync(leases).thenRun(() -> with.scheduler().complete(orFail));
  }

  /** The pass ends first, because the caller's stage may close the {@code Locks}. */
  private void freeAndEnd(List<Holding> leases, Runnable tellCaller) {
    freeAndThen(
        leases,
        () -> {
          pass.endInBackground();
          tellCaller.run();
        });
  }

  private void reportBusy(Group.Outcome busy) {
    boolean unused = deliver.test(busy);
  }

  private final class Round {
    /**
     * Completes when all are taken, or one is busy or lost. It is the future of each of the round's
     * waits, so a failure of any fails it, and whatever completes it ends the current wait.
     */
    final CompletableFuture<Optional<Group.Outcome>> end =
        new CompletableFuture<>() {
          /** The lines have to see a call that is cancelled while it works. See TurnOrder. */
          @Override
          public boolean isCancelled() {
            return super.isCancelled() || future.isCancelled();
          }
        };

    /** Makes sure that no lease is added once the round has ended and looked at them. */
    private final Guard guard = new Guard();

    private final List<Holding> taken = new ArrayList<>();

    void start() {
      var unused =
          end.handle(
              (busy, failure) -> {
                ended(failure == null ? busy.orElse(null) : null, failure);
                return null;
              });
      askFor(0);
    }

    private void askFor(int index) {
      if (index == group.members.size()) {
        end.complete(Optional.empty());
      } else if (!end.isDone()) {
        Member member = group.members.get(index);
        Terms terms = group.termsWhileWaiting(member);
        with.acquireAsync(member.name(), terms, group.timeLeft(), end, got -> answered(index, got));
      }
    }

    private boolean answered(int index, Answer answer) {
      Holding got = answer.holding();
      if (got == null) {
        return end.complete(Optional.of(Group.busy(group.members.get(index), answer)));
      }
      if (!guard.get(() -> !end.isDone() && taken.add(got))) {
        return false;
      }
      got.onLost(loss -> end.complete(Optional.empty()));
      askFor(index + 1);
      return true;
    }

    private void ended(Group.@Nullable Outcome busy, @Nullable Throwable failure) {
      List<Holding> leases = guard.get(() -> List.copyOf(taken));
      if (failure != null) {
        freeAndEnd(leases, () -> future.completeExceptionally(failure));
      } else if (busy != null) {
        freeAndEnd(leases, () -> reportBusy(busy));
      } else {
        handOutIfTheyStand(leases);
      }
    }

    private void handOutIfTheyStand(List<Holding> leases) {
      try {
        if (!group.stands(leases)) {
          freeAndThen(leases, FutureGroupWait.this::startAgain);
          return;
        }
        pass.endInBackground();
        if (!deliver.test(Group.all(leases))) {
          var unused = with.releases().discardAllAsync(leases);
        }
      } catch (LeaseLostException loss) {
        freeAndEnd(leases, () -> future.completeExceptionally(loss));
      }
    }
  }
}
