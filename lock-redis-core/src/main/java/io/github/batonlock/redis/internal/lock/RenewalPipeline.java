package io.github.batonlock.redis.internal.lock;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.connection.ErrorReply;
import io.github.batonlock.redis.internal.connection.Failures;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection;
import io.github.batonlock.redis.internal.connection.ReconnectingConnection.Replies;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.topology.Topology;
import io.github.batonlock.spi.Renewal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Sends the renewals for one master in batches. It has its own connection and thread, so neither
 * waiters nor trouble with another master can delay a renewal.
 */
final class RenewalPipeline {
  /**
   * The batch size for a blocking client. It fits in a socket's send buffer, because no timeout
   * covers a write that blocks.
   */
  private static final int BLOCKING_PIPELINE_BYTES = 32 * 1024;

  private static final int PIPELINE_BYTES = 128 * 1024;
  private static final int BYTES_AROUND_KEY = 30;
  private static final int BYTES_AROUND_ARGUMENTS = 70;
  private static final Duration SHORTEST_TIME_LIMIT = Duration.ofMillis(500);

  /**
   * How long an open connection may take before a new one is tried. It is short because a grant
   * that was handed over expires within seconds, however long a lease its renewal asks for.
   */
  private static final Duration FIRST_TRY = Duration.ofSeconds(1);

  private record Job(
      Script script,
      Keys keys,
      Renewal renewal,
      BooleanSupplier renewAlone,
      Deadline staleAt,
      CompletableFuture<Boolean> answer) {
    Job forSharedName() {
      return new Job(Script.RENEW_SHARED, keys, renewal, renewAlone, staleAt, answer);
    }
  }

  private final Endpoint server;
  private final int pipelineBytes;
  private final Duration timeout;
  private final ReplicaWait replicaWait;
  private final Topology topology;
  private final ReconnectingConnection connection;
  private final ThreadPoolExecutor thread = Threads.pool("redis-renew", 1);
  private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean drainScheduled = new AtomicBoolean();

  RenewalPipeline(Transport transport, Endpoint server, RedisOptions options, Topology topology) {
    this.server = server;
    this.pipelineBytes = transport.multiplexes() ? PIPELINE_BYTES : BLOCKING_PIPELINE_BYTES;
    this.timeout = options.timeout();
    this.replicaWait = new ReplicaWait(options.replicas());
    this.topology = topology;
    this.connection = new ReconnectingConnection(transport, server, timeout);
  }

  /**
   * Queues a renewal. If Redis answers it with an error, {@code renewAlone} is called to send it
   * through the {@link Router}, which handles redirects and failovers.
   */
  CompletableFuture<Boolean> add(Keys keys, Renewal renewal, BooleanSupplier renewAlone) {
    Job job =
        new Job(
            Script.RENEW,
            keys,
            renewal,
            renewAlone,
            Deadline.after(timeLimit(renewal)),
            new CompletableFuture<>());
    jobs.add(job);
    if (drainScheduled.compareAndSet(false, true)) {
      thread.execute(this::drain);
    }
    return job.answer;
  }

  void close() {
    connection.close();
    thread.shutdown();
  }

  private void drain() {
    drainScheduled.set(false);
    for (List<Job> batch = nextBatch(); !batch.isEmpty(); batch = nextBatch()) {
      try {
        send(batch);
      } catch (IOException e) {
        topology.refresh(Deadline.after(Duration.ZERO));
        failAll(batch, Failures.of(server, e));
      } catch (RuntimeException | Error e) {
        failAll(batch, e);
      }
    }
  }

  private List<Job> nextBatch() {
    List<Job> batch = new ArrayList<>();
    Job job;
    for (int bytes = 0; bytes < pipelineBytes && (job = jobs.poll()) != null; ) {
      if (job.staleAt.hasPassed()) {
        // Sending a stale renewal would make all those behind it late too. Fail it instead, and the
        // engine will ask again.
        job.answer.completeExceptionally(
            new StoreUnavailableException(
                "Renewals for Redis at " + server + " are backed up.", null));
        continue;
      }
      batch.add(job);
      bytes += job.script.keyCount() * (job.keys.lock().length() + BYTES_AROUND_KEY);
      bytes += job.renewal.owner().length() + BYTES_AROUND_ARGUMENTS;
    }
    return batch;
  }

  private void send(List<Job> batch) throws IOException {
    Duration shortest =
        batch.stream().map(job -> timeLimit(job.renewal)).min(Duration::compareTo).orElseThrow();
    Deadline deadline = Deadline.after(timeout).atMost(shortest);
    List<String[]> commands = new ArrayList<>(batch.size() + 1);
    Set<Script> sent = EnumSet.noneOf(Script.class);
    for (Job job : batch) {
      // A script's first command carries its source, so no command can fail with NOSCRIPT.
      commands.add(
          job.script.command(
              !sent.add(job.script),
              job.keys,
              job.renewal.owner(),
              Script.millis(job.renewal.lease())));
    }
    replicaWait.addWait(commands, deadline);
    Replies replies = connection.exchange(commands, deadline, FIRST_TRY);
    List<Job> refused = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      Object reply = replies.all().get(i);
      if (reply instanceof ErrorReply error) {
        refused.add(batch.get(i));
        if (error.isFromReplica()) {
          connection.disconnect();
        }
      } else if (Script.SHARED.equals(reply) || Script.UNFINISHED.equals(reply)) {
        jobs.add(batch.get(i).forSharedName()); // It goes with the next batch.
      } else {
        answer(batch.get(i), reply.equals(1L), replies);
      }
    }
    renewOneByOne(refused);
  }

  /** Thousands may share a name whose slot is moving, so a failure of one counts for them all. */
  private void renewOneByOne(List<Job> refused) throws IOException {
    Deadline forAll = Deadline.after(timeout);
    Map<Keys, LockStoreException> failures = new HashMap<>();
    for (Job job : refused) {
      if (forAll.hasPassed()) {
        throw Deadline.timedOut();
      }
      LockStoreException earlier = failures.get(job.keys);
      if (earlier != null) {
        job.answer.completeExceptionally(earlier);
        continue;
      }
      try {
        job.answer.complete(job.renewAlone.getAsBoolean());
      } catch (LockStoreException e) {
        failures.put(job.keys, e);
        job.answer.completeExceptionally(e);
      }
    }
  }

  /**
   * How long a renewal may wait in the queue, and then for its reply. A short lease would expire if
   * it waited the whole timeout on a connection that has died silently.
   */
  private static Duration timeLimit(Renewal renewal) {
    Duration third = Duration.ofMillis(renewal.lease().toMillis() / 3);
    return third.compareTo(SHORTEST_TIME_LIMIT) > 0 ? third : SHORTEST_TIME_LIMIT;
  }

  private void answer(Job job, boolean renewed, Replies replies) {
    try {
      if (renewed) {
        replicaWait.confirm(server, replies);
      }
      job.answer.complete(renewed);
    } catch (LockStoreException e) {
      job.answer.completeExceptionally(e);
    }
  }

  /** Fails the queued renewals too. Otherwise each batch would wait for a timeout of its own. */
  private void failAll(List<Job> batch, Throwable failure) {
    for (Job queued = jobs.poll(); queued != null; queued = jobs.poll()) {
      batch.add(queued);
    }
    batch.forEach(job -> job.answer.completeExceptionally(failure));
  }
}
