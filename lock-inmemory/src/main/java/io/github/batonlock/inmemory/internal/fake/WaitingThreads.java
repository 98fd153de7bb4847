package io.github.batonlock.inmemory.internal.fake;

import io.github.batonlock.Holder;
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
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The threads that wait in a fake fleet, in order of arrival. They do not poll, so each awaited
 * name has an alarm that hands it over at the moment that its holder lapses.
 */
public final class WaitingThreads {
  private final LockTable table;
  private final Scheduler scheduler;
  private final ReentrantLock guard = new ReentrantLock();
  private final Condition joined = guard.newCondition();
  private final Set<Wait> waits = new LinkedHashSet<>();
  private final Map<String, AwaitedName> awaitedNames = new HashMap<>();

  /** One thread's wait for a name, with the node that it runs on. */
  public record Wait(FakeStore node, String name, String owner, WaitQueue.Listener listener) {}

  private final class AwaitedName {
    final Scheduler.Alarm lapse;
    int waiters;

    AwaitedName(String name) {
      lapse = scheduler.alarm(() -> followHolder(name));
    }
  }

  public WaitingThreads(LockTable table, Scheduler scheduler) {
    this.table = table;
    this.scheduler = scheduler;
  }

  void add(Wait wait) {
    guard.lock();
    try {
      if (waits.add(wait)) {
        awaitedNames.computeIfAbsent(wait.name, AwaitedName::new).waiters++;
      }
      joined.signalAll();
    } finally {
      guard.unlock();
    }
  }

  void remove(Wait wait) {
    guard.lock();
    try {
      AwaitedName awaited = awaitedNames.get(wait.name);
      if (waits.remove(wait) && awaited != null && --awaited.waiters == 0) {
        awaitedNames.remove(wait.name);
        awaited.lapse.cancel();
      }
    } finally {
      guard.unlock();
    }
  }

  /**
   * Hands the name over if it is free, and sets its alarm to when its holder lapses. Call this
   * after every change to a name.
   */
  void followHolder(String name) {
    guard.lock();
    try {
      AwaitedName awaited = awaitedNames.get(name);
      if (awaited != null) {
        awaited.lapse.set(table.handOverIfFree(name));
      }
    } finally {
      guard.unlock();
    }
  }

  public List<Wait> on(Set<FakeStore> nodes) {
    guard.lock();
    try {
      return waits.stream().filter(wait -> nodes.contains(wait.node)).toList();
    } finally {
      guard.unlock();
    }
  }

  /** Returns false if there are still fewer after that much real time. */
  public boolean await(String name, int count, Duration patience) throws InterruptedException {
    guard.lock();
    try {
      long left = TimeUnit.NANOSECONDS.convert(patience);
      while (counts().getOrDefault(name, 0) < count) {
        if (left <= 0) {
          return false;
        }
        left = joined.awaitNanos(left);
      }
      return true;
    } finally {
      guard.unlock();
    }
  }

  /** By name. A thread that has been handed its lock waits no more, even if it has yet to wake. */
  public Map<String, Integer> counts() {
    guard.lock();
    try {
      Map<String, String> owners = new HashMap<>();
      for (String name : awaitedNames.keySet()) {
        table.holder(name).map(Holder::owner).ifPresent(owner -> owners.put(name, owner));
      }
      Map<String, Integer> counts = new TreeMap<>();
      for (Wait wait : waits) {
        if (!wait.owner.equals(owners.get(wait.name))) {
          counts.merge(wait.name, 1, Integer::sum);
        }
      }
      return counts;
    } finally {
      guard.unlock();
    }
  }
}
