package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.inmemory.internal.store.LockTable;
import io.github.batonlock.internal.WaitQueue;
import io.github.batonlock.internal.time.Scheduler;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * The places that wait in a fake fleet, in order of arrival. They do not poll, so each awaited name
 * has an alarm that hands it over at the moment that a holder lapses.
 *
 * <p>It is changed only in the scheduler's steps.
 */
public final class Waits {
  private final LockTable table;
  private final FakeScheduler scheduler;
  private final Set<Wait> waits = new LinkedHashSet<>();
  private final Map<String, AwaitedName> awaitedNames = new HashMap<>();

  /** One place's wait for a name, with the node that it runs on. */
  public record Wait(FakeStore node, String name, String owner, WaitQueue.Listener listener) {}

  private record Line(FakeStore node, String name) {}

  private final class AwaitedName {
    final Scheduler.Alarm lapse;
    int waiters;

    AwaitedName(String name) {
      lapse = scheduler.alarm(() -> followHolder(name));
    }
  }

  public Waits(LockTable table, FakeScheduler scheduler) {
    this.table = table;
    this.scheduler = scheduler;
  }

  void add(Wait wait) {
    if (waits.add(wait)) {
      awaitedNames.computeIfAbsent(wait.name, AwaitedName::new).waiters++;
    }
  }

  /** May be called outside a step. */
  void remove(Wait wait) {
    scheduler.step(
        () -> {
          AwaitedName awaited = awaitedNames.get(wait.name);
          if (waits.remove(wait) && awaited != null && --awaited.waiters == 0) {
            awaitedNames.remove(wait.name);
            awaited.lapse.cancel();
          }
        });
  }

  /**
   * Lets in the waiters that fit, and sets the name's alarm to when its next holder lapses. Call
   * this after every change to a name.
   */
  public void followHolder(String name) {
    AwaitedName awaited = awaitedNames.get(name);
    if (awaited != null) {
      awaited.lapse.set(table.handOverIfRoom(name));
    }
  }

  public List<Wait> on(Set<FakeStore> nodes) {
    return scheduler.betweenSteps(
        () -> waits.stream().filter(wait -> nodes.contains(wait.node)).toList());
  }

  /**
   * Returns false if there are still fewer after that much real time. It polls, because a caller
   * that joins a line's backlog sends the store nothing.
   */
  public boolean await(String name, int count, Duration patience) throws InterruptedException {
    long began = System.nanoTime();
    while (counts().getOrDefault(name, 0) < count) {
      if (System.nanoTime() - began >= TimeUnit.NANOSECONDS.convert(patience)) {
        return false;
      }
      Thread.sleep(1);
    }
    return true;
  }

  /** The callers that wait, by name. One that has been handed its lock waits no more. */
  public Map<String, Integer> counts() {
    return scheduler.betweenSteps(
        () -> {
          Map<String, Integer> counts = new TreeMap<>();
          Map<Line, Integer> backlogs = new HashMap<>();
          for (Wait wait : waits) {
            if (!table.isHeldBy(wait.name, wait.owner)) {
              counts.merge(wait.name, 1, Integer::sum);
              backlogs.merge(new Line(wait.node, wait.name), wait.listener.backlog(), Math::max);
            }
          }
          backlogs.forEach((line, backlog) -> counts.merge(line.name, backlog, Integer::sum));
          return counts;
        });
  }
}
