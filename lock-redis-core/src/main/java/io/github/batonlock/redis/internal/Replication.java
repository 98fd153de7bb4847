package io.github.batonlock.redis.internal;

import io.github.batonlock.StoreUnavailableException;
import java.util.List;

/** Waits for replicas. {@code WAIT} speaks only for its own connection, so it ends the pipeline. */
record Replication(int replicas) {
  static final Replication NONE = new Replication(0);

  void addWait(List<String[]> commands, Deadline deadline) {
    if (replicas > 0) {
      // Less than the half that a line gives its first try, so that Redis answers first.
      String millis = Integer.toString(deadline.part(3).millisLeft());
      commands.add(new String[] {"WAIT", Integer.toString(replicas), millis});
    }
  }

  /** Throws unless enough replicas have what the pipeline wrote. */
  void confirm(Endpoint server, Line.Replies replies) {
    if (replicas == 0) {
      return;
    }
    Object reply = replies.all().get(replies.all().size() - 1);
    if (reply instanceof Refusal refusal) {
      throw Failures.of(server, refusal);
    }
    if ((Long) reply < replicas) {
      throw new StoreUnavailableException(
          "Only "
              + reply
              + " of "
              + replicas
              + " replicas of Redis at "
              + server
              + " confirmed the lock in time.",
          null);
    }
  }
}
