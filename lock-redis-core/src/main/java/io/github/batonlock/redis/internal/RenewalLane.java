package io.github.batonlock.redis.internal;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Threads;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.spi.Renewal;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Pipelines the renewals of one master on a connection and a thread of their own, so that neither
 * waiters nor another master's trouble can delay them.
 */
final class RenewalLane {
  /** Fits a socket's send buffer, since no timeout covers a write that blocks. */
  private static final int BLOCKING_PIPELINE_BYTES = 32 * 1024;

  private static final int PIPELINE_BYTES = 128 * 1024;
  private static final int BYTES_AROUND_ARGUMENTS = 100;
  private static final Duration SHORTEST_PATIENCE = Duration.ofMillis(500);

  /**
   * A handed-over grant has only seconds left, however long the lease that its renewal asks for.
   */
  private static final Duration FIRST_TRY = Duration.ofSeconds(1);

  private record Job(
      Keys keys,
      Renewal renewal,
      BooleanSupplier alone,
      Deadline stale,
      CompletableFuture<Boolean> answer) {}

  private final Endpoint server;
  private final int pipelineBytes;
  private final Duration timeout;
  private final Replication replication;
  private final Topology topology;
  private final Line line;
  private final ThreadPoolExecutor thread = Threads.pool("redis-renew", 1);
  private final Queue<Job> jobs = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean woken = new AtomicBoolean();

  RenewalLane(Transport transport, Endpoint server, RedisOptions options, Topology topology) {
    this.server = server;
    this.pipelineBytes = transport.multiplexes() ? PIPELINE_BYTES : BLOCKING_PIPELINE_BYTES;
    this.timeout = options.timeout();
    this.replication = new Replication(options.replicas());
    this.topology = topology;
    this.line = new Line(transport, server, timeout);
  }

  /** {@code alone} renews through the router, which can deal with any refusal. */
  CompletableFuture<Boolean> add(Keys keys, Renewal renewal, BooleanSupplier alone) {
    Job job =
        new Job(keys, renewal, alone, Deadline.after(patience(renewal)), new CompletableFuture<>());
    jobs.add(job);
    if (woken.compareAndSet(false, true)) {
      thread.execute(this::drain);
    }
    return job.answer;
  }

  void close() {
    line.close();
    thread.shutdown();
  }

  private void drain() {
    woken.set(false);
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
      if (job.stale.hasPassed()) {
        // Sent in turn, every renewal of a backlog would be late. Failed, it is simply asked again.
        job.answer.completeExceptionally(
            new StoreUnavailableException(
                "Renewals for Redis at " + server + " are backed up.", null));
        continue;
      }
      batch.add(job);
      bytes += job.keys.lock().length() + job.renewal.owner().length() + BYTES_AROUND_ARGUMENTS;
    }
    return batch;
  }

  private void send(List<Job> batch) throws IOException {
    Duration shortest =
        batch.stream().map(job -> patience(job.renewal)).min(Duration::compareTo).orElseThrow();
    Deadline deadline = Deadline.after(timeout).orAfter(shortest);
    List<String[]> commands = new ArrayList<>(batch.size() + 1);
    for (Job job : batch) {
      // The first carries the script itself, so that none can meet NOSCRIPT.
      commands.add(
          Script.RENEW.command(
              !commands.isEmpty(),
              job.keys,
              job.renewal.owner(),
              RedisStore.millis(job.renewal.lease())));
    }
    replication.addWait(commands, deadline);
    Line.Replies replies = line.exchange(commands, deadline, FIRST_TRY);
    List<Job> refused = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      Object reply = replies.all().get(i);
      if (reply instanceof Refusal refusal) {
        refused.add(batch.get(i));
        if (refusal.isFromReplica()) {
          line.hangUp();
        }
      } else {
        answer(batch.get(i), () -> isConfirmed(reply.equals(1L), replies));
      }
    }
    Deadline forAll = Deadline.after(timeout);
    for (Job job : refused) {
      if (forAll.hasPassed()) {
        throw Deadline.timedOut();
      }
      answer(job, job.alone);
    }
  }

  private boolean isConfirmed(boolean renewed, Line.Replies replies) {
    if (renewed) {
      replication.confirm(server, replies);
    }
    return renewed;
  }

  /** A short lease cannot wait out the whole timeout on a connection that has died silently. */
  private static Duration patience(Renewal renewal) {
    Duration third = Duration.ofMillis(renewal.lease().toMillis() / 3);
    return third.compareTo(SHORTEST_PATIENCE) > 0 ? third : SHORTEST_PATIENCE;
  }

  private static void answer(Job job, BooleanSupplier renewed) {
    try {
      job.answer.complete(renewed.getAsBoolean());
    } catch (LockStoreException e) {
      job.answer.completeExceptionally(e);
    }
  }

  /** Those still queued fail too: each batch would otherwise wait out a timeout of its own. */
  private void failAll(List<Job> batch, Throwable failure) {
    for (Job queued = jobs.poll(); queued != null; queued = jobs.poll()) {
      batch.add(queued);
    }
    batch.forEach(job -> job.answer.completeExceptionally(failure));
  }
}
