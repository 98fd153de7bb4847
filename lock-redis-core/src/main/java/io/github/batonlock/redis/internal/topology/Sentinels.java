package io.github.batonlock.redis.internal.topology;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.Poller;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import io.github.batonlock.redis.internal.connection.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the master by asking all the sentinels. If they disagree, the answer with the highest
 * configuration epoch wins. Some give no epoch, as on Redis Enterprise. Among equals, the sentinel
 * that last changed its answer wins, because it has seen the latest failover. If none has changed,
 * the master that most of them name wins.
 *
 * <p>After a failover the old master accepts writes for some seconds. A client that stayed with it
 * until it failed could hold a lock that the new master has given to someone else. So this class
 * subscribes to {@code +switch-master} on each sentinel, and asks that sentinel again as soon as a
 * message comes. It also polls, in case a message is lost.
 */
public final class Sentinels implements Topology {
  private static final Duration POLL_EVERY = Duration.ofSeconds(1);

  /** An answer expires, because epochs start from zero again when sentinels are set up anew. */
  private static final long ANSWER_LIFE = SECONDS.toNanos(30);

  private static final long NO_EPOCH = -1;

  /** {@code change} numbers the sentinel's last change of master, and is 0 if it has seen none. */
  private record Answer(Endpoint master, long epoch, long change, long at) {}

  private final Transport transport;
  private final String masterName;
  private final Duration timeout;
  private final LongSupplier nanoTime;
  private final List<Sentinel> sentinels;
  private final AtomicLong changes = new AtomicLong();
  private final ReentrantLock choosing = new ReentrantLock();
  private final CompletableFuture<Void> firstAnswer = new CompletableFuture<>();
  private volatile @Nullable Endpoint master;

  public Sentinels(
      Transport transport, List<Endpoint> addresses, String masterName, Duration timeout) {
    this(transport, addresses, masterName, timeout, POLL_EVERY, System::nanoTime);
  }

  Sentinels(
      Transport transport,
      List<Endpoint> addresses,
      String masterName,
      Duration timeout,
      Duration pollEvery,
      LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    this.transport = transport;
    this.masterName = masterName;
    this.timeout = timeout;
    this.sentinels = addresses.stream().map(address -> new Sentinel(address, pollEvery)).toList();
    sentinels.forEach(sentinel -> sentinel.poller.start());
  }

  @Override
  public Endpoint masterOf(int slot, Deadline deadline) {
    if (master == null) {
      deadline.awaitQuietly(CompletableFuture.anyOf(firstAnswer, askAll()));
    }
    Endpoint known = master;
    if (known != null) {
      return known;
    }
    // Report a wrong password or master name rather than a sentinel that is down.
    LockStoreException failure =
        sentinels.stream()
            .map(sentinel -> sentinel.failure)
            .min(Comparator.comparing(StoreUnavailableException.class::isInstance))
            .orElseThrow();
    throw Failures.copyOf(failure);
  }

  @Override
  public Set<Endpoint> masters() {
    Endpoint known = master;
    return known == null ? Set.of() : Set.of(known);
  }

  @Override
  public void refresh(Deadline deadline) {
    deadline.awaitQuietly(askAll());
  }

  @Override
  public void close() {
    sentinels.forEach(sentinel -> sentinel.poller.stop());
    firstAnswer.complete(null);
  }

  private CompletableFuture<Void> askAll() {
    return CompletableFuture.allOf(
        sentinels.stream()
            .map(sentinel -> sentinel.poller.nextPoll())
            .toArray(CompletableFuture<?>[]::new));
  }

  private void chooseMaster() {
    choosing.lock();
    try {
      long now = nanoTime.getAsLong();
      List<Answer> answers =
          sentinels.stream()
              .map(sentinel -> sentinel.answer)
              .filter(Objects::nonNull)
              .filter(answer -> now - answer.at < ANSWER_LIFE)
              .toList();
      List<Endpoint> votes = answers.stream().map(Answer::master).toList();
      answers.stream()
          .max(
              Comparator.comparingLong(Answer::epoch)
                  .thenComparingLong(Answer::change)
                  .thenComparingInt(answer -> Collections.frequency(votes, answer.master)))
          .ifPresent(newest -> master = newest.master);
    } finally {
      choosing.unlock();
    }
    firstAnswer.complete(null);
  }

  private final class Sentinel {
    final String label;
    final Endpoint address;
    final ReconnectingConnection connection;
    final Poller poller;
    volatile @Nullable Answer answer;
    volatile LockStoreException failure;
    private Transport.@Nullable Subscription subscription;
    private volatile boolean subscriptionEnded;
    private boolean subscriptionRefused;

    Sentinel(Endpoint address, Duration pollEvery) {
      this.label = address + " (a sentinel, asked for '" + masterName + "')";
      this.address = address;
      this.poller = new Poller("redis-sentinel", pollEvery, this::poll, this::disconnect);
      this.connection = new ReconnectingConnection(transport, address, timeout);
      this.failure = Failures.of(label, Deadline.timedOut());
    }

    private void poll() {
      try {
        // The epoch is read first. If a failover happens between the two commands, the old master's
        // address is then never paired with the new epoch.
        Replies replies =
            connection.exchange(
                List.of(
                    new String[] {"SENTINEL", "MASTER", masterName},
                    new String[] {"SENTINEL", "GET-MASTER-ADDR-BY-NAME", masterName}),
                Deadline.forBackgroundWork(timeout));
        answer = read(replies);
        chooseMaster();
        if (subscriptionEnded || replies.repeated()) {
          unsubscribe();
        }
        subscribe();
      } catch (IOException e) {
        failure = Failures.of(label, e);
        unsubscribe();
      }
    }

    private Answer read(Replies replies) throws IOException {
      Object details = replies.all().get(0);
      // For a wrong master name, only the first reply says what is wrong.
      if (details instanceof ErrorReply error && !(replies.all().get(1) instanceof List)) {
        throw error;
      }
      Endpoint named = address(replies.list(1));
      String epoch = Fields.get(details, "config-epoch");
      Answer last = answer;
      long change =
          last == null ? 0 : last.master.equals(named) ? last.change : changes.incrementAndGet();
      return new Answer(
          named,
          epoch.matches("\\d{1,18}") ? Long.parseLong(epoch) : NO_EPOCH,
          change,
          nanoTime.getAsLong());
    }

    private static Endpoint address(List<?> hostAndPort) throws IOException {
      String port = hostAndPort.size() < 2 ? "" : String.valueOf(hostAndPort.get(1));
      if (port.matches("\\d{1,5}") && hostAndPort.get(0) instanceof String host) {
        return new Endpoint(host, Integer.parseInt(port));
      }
      throw new IOException("it gave no address of a master: " + hostAndPort);
    }

    private void subscribe() throws IOException {
      if (subscription != null || subscriptionRefused) {
        return;
      }
      subscriptionEnded = false;
      try {
        subscription =
            transport.subscribe(
                address,
                "+switch-master",
                message -> poller.wake(),
                () -> subscriptionEnded = true);
      } catch (ErrorReply e) {
        subscriptionRefused = !e.isTransient();
      }
    }

    private void unsubscribe() {
      if (subscription != null) {
        subscription.close();
        subscription = null;
      }
    }

    private void disconnect() {
      unsubscribe();
      connection.close();
    }
  }
}
