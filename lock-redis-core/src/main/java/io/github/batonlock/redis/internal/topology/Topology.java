package io.github.batonlock.redis.internal.topology;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.util.Set;
import java.util.function.Supplier;

/** Knows which server is the master of each hash slot. */
public interface Topology {
  /** The master as last seen. If none is known yet, waits for one, and throws if none is found. */
  Endpoint masterOf(int slot, Deadline deadline);

  /** The masters as last seen. It never waits. */
  Set<Endpoint> masters();

  /** Looks the masters up again, and throws unless each slot has one. */
  default Set<Endpoint> allMasters(Deadline deadline) {
    refresh(deadline.dividedBy(2));
    return Set.of(masterOf(0, deadline));
  }

  /** A value that is equal for the slots of one master, as last seen. It never waits. */
  default Object shardOf(int slot) {
    return this;
  }

  /** Looks the masters up again because one failed. Waits for the result until the deadline. */
  default void refresh(Deadline deadline) {}

  /** Records a {@code MOVED} redirect. Returns false if this is not a cluster. */
  default boolean moved(int slot, Endpoint master) {
    return false;
  }

  default void close() {}

  /** One server, or whichever one an application's client names at the time. */
  static Topology single(Supplier<Endpoint> master) {
    return new Topology() {
      @Override
      public Endpoint masterOf(int slot, Deadline deadline) {
        return master.get();
      }

      @Override
      public Set<Endpoint> masters() {
        return Set.of(master.get());
      }
    };
  }
}
