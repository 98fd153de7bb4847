package io.github.batonlock.redis.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Follows the master through every sentinel at once, and believes the newest configuration.
 *
 * <p>An old master accepts writes for seconds after a failover, so waiting for it to fail would let
 * two holders in. Each sentinel's {@code +switch-master} prompts a look at once, and polling makes
 * up for a message that is lost.
 */
final class Sentinels implements Topology {
  private static final Duration POLL_EVERY = Duration.ofSeconds(1);

  /** Old answers stop counting, as epochs start again when sentinels are set up anew. */
  private static final long ANSWER_LIFE = SECONDS.toNanos(30);

  private record Answer(Endpoint master, long epoch, long at) {}

  private final Transport transport;
  private final String masterName;
  private final Duration timeout;
  private final List<Sentinel> sentinels;
  private final ReentrantLock electing = new ReentrantLock();
  private final CompletableFuture<Void> firstAnswer = new CompletableFuture<>();
  private volatile @Nullable Endpoint master;

  Sentinels(Transport transport, List<Endpoint> addresses, String masterName, Duration timeout) {
    this.transport = transport;
    this.masterName = masterName;
    this.timeout = timeout;
    this.sentinels = addresses.stream().map(Sentinel::new).toList();
    sentinels.forEach(sentinel -> sentinel.poller.start());
  }

  @Override
  public Endpoint masterOf(int slot, Deadline deadline) {
    if (master == null) {
      deadline.outlasts(CompletableFuture.anyOf(firstAnswer, askAll()));
    }
    Endpoint known = master;
    if (known != null) {
      return known;
    }
    // A wrong password or name says more than a sentinel that is down.
    LockStoreException failure =
        sentinels.stream()
            .map(sentinel -> sentinel.failure)
            .min(Comparator.comparing(StoreUnavailableException.class::isInstance))
            .orElseThrow();
    throw Failures.again(failure);
  }

  @Override
  public Set<Endpoint> masters() {
    Endpoint known = master;
    return known == null ? Set.of() : Set.of(known);
  }

  @Override
  public void refresh(Deadline deadline) {
    deadline.outlasts(askAll());
  }

  @Override
  public void close() {
    sentinels.forEach(sentinel -> sentinel.poller.stop());
    firstAnswer.complete(null);
  }

  private CompletableFuture<Void> askAll() {
    return CompletableFuture.allOf(
        sentinels.stream()
            .map(sentinel -> sentinel.poller.soon())
            .toArray(CompletableFuture<?>[]::new));
  }

  private void elect() {
    electing.lock();
    try {
      long now = System.nanoTime();
      sentinels.stream()
          .map(sentinel -> sentinel.answer)
          .filter(Objects::nonNull)
          .filter(answer -> now - answer.at < ANSWER_LIFE)
          .max(Comparator.comparingLong(Answer::epoch))
          .ifPresent(newest -> master = newest.master);
    } finally {
      electing.unlock();
    }
    firstAnswer.complete(null);
  }

  private final class Sentinel {
    final String label;
    final Endpoint address;
    final Line line;
    final Poller poller = new Poller("redis-sentinel", POLL_EVERY, this::poll, this::hangUp);
    volatile @Nullable Answer answer;
    volatile LockStoreException failure;
    private Transport.@Nullable Subscribed news;
    private volatile boolean newsEnded;
    private boolean newsRefused;

    Sentinel(Endpoint address) {
      this.label = address + " (a sentinel, asked for '" + masterName + "')";
      this.address = address;
      this.line = new Line(transport, address, timeout);
      this.failure = Failures.of(label, Deadline.timedOut());
    }

    private void poll() {
      try {
        // In this order, the address is at least as new as the epoch.
        Line.Replies replies =
            line.exchange(
                List.of(
                    new String[] {"SENTINEL", "MASTER", masterName},
                    new String[] {"SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName}),
                Deadline.forUpkeep(timeout));
        answer = read(replies);
        elect();
        if (newsEnded || replies.repeated()) {
          dropNews();
        }
        followNews();
      } catch (IOException e) {
        failure = Failures.of(label, e);
        dropNews();
      }
    }

    private Answer read(Line.Replies replies) throws IOException {
      List<?> fields = replies.list(0);
      List<?> hostAndPort = replies.list(1);
      return new Answer(
          new Endpoint((String) hostAndPort.get(0), Integer.parseInt((String) hostAndPort.get(1))),
          Long.parseLong((String) fields.get(fields.indexOf("config-epoch") + 1)),
          System.nanoTime());
    }

    private void followNews() throws IOException {
      if (news != null || newsRefused) {
        return;
      }
      newsEnded = false;
      try {
        news =
            transport.subscribe(
                address, "+switch-master", message -> poller.nudge(), () -> newsEnded = true);
      } catch (Refusal e) {
        newsRefused = !e.mayPass();
      }
    }

    private void dropNews() {
      if (news != null) {
        news.close();
        news = null;
      }
    }

    private void hangUp() {
      dropNews();
      line.close();
    }
  }
}
