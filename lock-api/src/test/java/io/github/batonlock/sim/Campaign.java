package io.github.batonlock.sim;

import static java.time.Duration.ofNanos;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Election;
import io.github.batonlock.Lease;
import java.util.ArrayList;
import java.util.List;

/** One election, with a task that returns, throws, closes it, or is slow to stop. */
final class Campaign {
  private final World world;
  private final Judge judge;
  private final SimulatedStore client;
  private final Terms terms;
  private final long lease;
  private final Election election;
  private final List<Judge.Holding> holdings = new ArrayList<>();
  private int tasksRunning;
  private boolean closed;

  Campaign(Judge judge, SimulatedStore client, DistributedLock lock, Terms terms, long lease) {
    this.world = client.node.world;
    this.judge = judge;
    this.client = client;
    this.terms = terms;
    this.lease = lease;
    this.election = terms.applyTo(lock).lead(this::lead);
  }

  void close() {
    world.log(client.node.name + ": CLOSES its election");
    election.close();
    closed = true;
    boolean over = tasksRunning == 0 && holdings.stream().noneMatch(Judge.Holding::probe);
    judge.check(over && !election.isLeader(), Fault.LEADS_ON, "after a close");
  }

  /** Called when all is quiet, so that each release has had its answer. */
  void checkAftermath() {
    holdings.forEach(holding -> holding.release(false));
  }

  private void lead(Lease held) {
    judge.count("terms of office");
    judge.check(++tasksRunning == 1, Fault.TWO_TASKS_AT_ONCE, "on " + client.node.name);
    judge.check(!closed, Fault.LEADS_ON, "a task began after a close");
    Judge.Holding holding = judge.granted(client, held, terms);
    holdings.add(holding);

    boolean interrupted = !worksToTheEnd();
    if (!holding.probe()) {
      judge.count("leaders that lost their lease");
      interrupted |= Thread.interrupted(); // The probe itself may have found the loss.
      judge.check(interrupted, Fault.LEADS_ON, holding + " was not interrupted");
      judge.check(!election.isLeader(), Fault.LEADS_ON, holding + " is lost");
    }
    if (world.chance(0.1)) {
      election.close();
    }
    // A task that is slow to stop may outlast the election's pause.
    world.sleep(ofNanos(world.oneOf(0L, 0L, 3 * lease)));

    holding.finishWork();
    tasksRunning--;
    if (world.chance(0.3)) {
      throw new IllegalStateException("The task failed.");
    }
  }

  private boolean worksToTheEnd() {
    try {
      world.sleepInterruptibly(ofNanos(world.random(4 * lease)));
      return true;
    } catch (InterruptedException e) {
      return false;
    }
  }
}
