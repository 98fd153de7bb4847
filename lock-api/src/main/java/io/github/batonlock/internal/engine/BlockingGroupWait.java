package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.engine.Group.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Group} for a caller that blocks. */
final class BlockingGroupWait {
  /** How the caller blocks for one lock. Returns null if it did not get it. */
  interface Block<E extends Exception> {
    @Nullable Holding on(BlockingWait wait) throws E;
  }

  private final Group group;
  private final Waiting with;

  BlockingGroupWait(Group group, Waiting with) {
    this.group = group;
    this.with = with;
  }

  <E extends Exception> Group.Outcome run(Block<E> block) throws E {
    while (true) {
      List<Holding> taken = new ArrayList<>(group.members.size());
      try {
        Member busy = takeInOrder(taken, block);
        if (busy != null) {
          return Group.busy(busy);
        }
        if (group.stands(taken)) {
          return handOut(taken);
        }
      } finally {
        with.releases().discardAll(taken);
      }
    }
  }

  /** Returns the member that was busy. Otherwise all are taken, or one is lost. */
  private <E extends Exception> @Nullable Member takeInOrder(List<Holding> taken, Block<E> block)
      throws E {
    CompletableFuture<Void> anyLost = new CompletableFuture<>();
    for (Member member : group.members) {
      long time = group.timeLeft();
      BlockingWait wait =
          new BlockingWait(member.name(), group.termsWhileWaiting(member), time, with.scheduler());
      if (time > 0) {
        var unused = anyLost.thenRun(wait::callOff);
      }
      Holding holding = block.on(wait);
      if (holding == null) {
        return wait.outcome() == null ? null : member;
      }
      taken.add(holding);
      holding.onLost(loss -> anyLost.complete(null));
      if (anyLost.isDone()) {
        break;
      }
    }
    return null;
  }

  /** Empties the list, because these are not to be freed. */
  private Group.Outcome handOut(List<Holding> taken) {
    List<Holding> all = List.copyOf(taken);
    taken.clear();
    for (int i = 0; i < all.size(); i++) {
      if (group.members.get(i).terms().interruptOnLoss()) {
        all.get(i).interruptOnLoss(Thread.currentThread());
      }
    }
    return new Group.Outcome(all, null);
  }
}
