package io.github.batonlock.internal.engine;

import io.github.batonlock.internal.engine.Group.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Drives a {@link Group} for a caller that blocks. */
final class BlockingGroupWait {
  /** How the caller blocks for one lock. */
  interface Block<E extends Exception> {
    Answer on(BlockingWait wait) throws E;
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
        Group.Outcome busy = takeInOrder(taken, block);
        if (busy != null) {
          return busy;
        }
        if (group.stands(taken)) {
          return handOut(taken);
        }
      } finally {
        with.releases().discardAll(taken);
      }
    }
  }

  /** Returns the outcome if a member was busy. Otherwise all are taken, or one is lost. */
  private <E extends Exception> Group.@Nullable Outcome takeInOrder(
      List<Holding> taken, Block<E> block) throws E {
    CompletableFuture<Void> anyLost = new CompletableFuture<>();
    for (Member member : group.members) {
      long time = group.timeLeft();
      BlockingWait wait =
          new BlockingWait(member.name(), group.termsWhileWaiting(member), time, with.scheduler());
      if (time > 0) {
        var unused = anyLost.thenRun(wait::callOff);
      }
      Answer answer = block.on(wait);
      Holding holding = answer.holding();
      if (holding == null) {
        return wait.outcome() == null ? null : Group.busy(member, answer);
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
    return Group.all(all);
  }
}
