package io.github.batonlock.redis.internal.topology;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Poller;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Knows the master of each slot of a cluster. It reads {@code CLUSTER SLOTS} at intervals, and also
 * after a redirect or a failure.
 */
public final class ClusterMap implements Topology {
  private static final Duration POLL_EVERY = Duration.ofSeconds(5);
  private static final List<String[]> CLUSTER_SLOTS =
      List.<String[]>of(new String[] {"CLUSTER", "SLOTS"});

  private static final String NOT_SERVED = "No node of the cluster serves this slot.";
  private static final String NO_ADDRESS =
      "The cluster gives '?' as the host of a master. Set cluster-announce-hostname on every node.";

  private final Transport transport;
  private final Supplier<List<Endpoint>> seeds;
  private final Duration timeout;
  private final AtomicReferenceArray<@Nullable Endpoint> masters =
      new AtomicReferenceArray<>(Slots.COUNT);
  private final Poller poller;
  private volatile LockStoreException failure = Failures.of("the cluster", Deadline.timedOut());

  // Only the poller's thread uses the next two fields. It keeps asking the same node, the source,
  // until that node fails or a refresh is requested.
  private Set<Endpoint> nodes = Set.of();
  private @Nullable Source source;
  private volatile boolean refreshRequested;

  private record Source(Endpoint node, ReconnectingConnection connection) {}

  public ClusterMap(Transport transport, Supplier<List<Endpoint>> seeds, Duration timeout) {
    this(transport, seeds, timeout, POLL_EVERY);
  }

  ClusterMap(
      Transport transport, Supplier<List<Endpoint>> seeds, Duration timeout, Duration pollEvery) {
    this.transport = transport;
    this.seeds = seeds;
    this.timeout = timeout;
    this.poller = new Poller("redis-cluster", pollEvery, this::poll, this::disconnect);
    poller.start();
  }

  @Override
  public Endpoint masterOf(int slot, Deadline deadline) {
    if (masters.get(slot) == null) {
      refresh(deadline);
    }
    Endpoint master = masters.get(slot);
    if (master == null) {
      throw Failures.copyOf(failure);
    }
    return master;
  }

  @Override
  public Object shardOf(int slot) {
    Endpoint master = masters.get(slot);
    return master == null ? this : master;
  }

  @Override
  public Set<Endpoint> masters() {
    return IntStream.range(0, Slots.COUNT)
        .mapToObj(masters::get)
        .filter(Objects::nonNull)
        .collect(toUnmodifiableSet());
  }

  @Override
  public Set<Endpoint> allMasters(Deadline deadline) {
    refresh(deadline);
    return IntStream.range(0, Slots.COUNT)
        .mapToObj(slot -> masterOf(slot, deadline))
        .collect(toUnmodifiableSet());
  }

  @Override
  public void refresh(Deadline deadline) {
    refreshRequested = true;
    deadline.awaitQuietly(poller.nextPoll());
  }

  @Override
  public boolean moved(int slot, Endpoint master) {
    masters.set(slot, master);
    poller.wake(); // After a failover, thousands of other slots have moved too.
    return true;
  }

  @Override
  public void close() {
    poller.stop();
  }

  private void poll() {
    if (refreshRequested) {
      refreshRequested = false;
      disconnect(); // The source may be the node that is cut off from the rest.
    }
    if (source != null && ask(source)) {
      return;
    }
    if (!askAny(nodes)) {
      try {
        askAny(seeds.get());
      } catch (RuntimeException e) {
        failure = Failures.of("the cluster", new IOException(e));
      }
    }
  }

  private boolean askAny(Collection<Endpoint> candidates) {
    List<Endpoint> order = new ArrayList<>(candidates);
    Collections.shuffle(order);
    return order.stream()
        .takeWhile(node -> !Thread.currentThread().isInterrupted())
        .anyMatch(
            node -> ask(new Source(node, new ReconnectingConnection(transport, node, timeout))));
  }

  private boolean ask(Source asked) {
    source = asked;
    try {
      // Once other nodes are known, each gets half the timeout. Otherwise one silent node would use
      // up all the time of the callers that wait for the map.
      Deadline deadline =
          nodes.isEmpty()
              ? Deadline.forBackgroundWork(timeout)
              : Deadline.after(timeout).dividedBy(2);
      List<?> ranges = asked.connection.exchange(CLUSTER_SLOTS, deadline).list(0);
      Set<Endpoint> seen = new HashSet<>();
      boolean allKnown = true;
      for (Object range : ranges) {
        allKnown &= read((List<?>) range, asked.node, seen);
      }
      failure = new StoreUnavailableException(allKnown ? NOT_SERVED : NO_ADDRESS, null);
      if (!seen.isEmpty()) {
        nodes = seen;
        return true;
      }
    } catch (IOException e) {
      failure = Failures.of(asked.node, e);
    }
    disconnect();
    return false;
  }

  /**
   * A range is its first slot, its last slot, its master and then its replicas. Returns false if
   * the master's address is unknown. Its slots then keep the master that they had, if any.
   */
  private boolean read(List<?> range, Endpoint asked, Set<Endpoint> seen) {
    range.stream()
        .skip(2)
        .map(node -> address((List<?>) node, asked))
        .filter(Objects::nonNull)
        .forEach(seen::add);
    Endpoint master = address((List<?>) range.get(2), asked);
    if (master != null) {
      IntStream.rangeClosed(((Long) range.get(0)).intValue(), ((Long) range.get(1)).intValue())
          .forEach(slot -> masters.set(slot, master));
    }
    return master != null;
  }

  /**
   * A node is its host, its port, its id and, from Redis 7, details that may have its IP address.
   */
  private static @Nullable Endpoint address(List<?> node, Endpoint asked) {
    int port = ((Long) node.get(1)).intValue();
    Endpoint announced = asked.peer((String) node.get(0), port);
    if (announced != null || node.size() < 4) {
      return announced;
    }
    String ip = Fields.get(node.get(3), "ip");
    return ip.isEmpty() ? null : asked.peer(ip, port);
  }

  private void disconnect() {
    if (source != null) {
      source.connection.close();
      source = null;
    }
  }
}
