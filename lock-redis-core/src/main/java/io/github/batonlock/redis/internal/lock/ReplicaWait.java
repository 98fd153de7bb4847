package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import java.util.List;

/**
 * Waits for replicas to confirm a write. {@code WAIT} covers only the writes of its own connection,
 * so it is sent as the last command of the same pipeline. A script that relies on it must write.
 */
record ReplicaWait(int replicas) {
  static final ReplicaWait NONE = new ReplicaWait(0);

  void addWait(List<String[]> commands, Deadline deadline) {
    if (replicas > 0) {
      // An open connection is given up after half of the time. WAIT gets a third, so that Redis
      // answers before that.
      String millis = Integer.toString(deadline.dividedBy(3).millisLeft());
      commands.add(new String[] {"WAIT", Integer.toString(replicas), millis});
    }
  }

  /** Throws unless enough replicas have what the pipeline wrote. */
  void confirm(Endpoint server, Replies replies) {
    if (replicas == 0) {
      return;
    }
    Object reply = replies.all().get(replies.all().size() - 1);
    if (reply instanceof ErrorReply error) {
      throw Failures.of(server, error);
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
