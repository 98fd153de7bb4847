package io.github.batonlock.redis.internal;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.Line.Replies;
import java.io.IOException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** The lines to one server that callers share: one for all, or a pool that dials as needed. */
final class Lines {
  private static final int POOL_SIZE = 32;

  private final boolean pooled;
  private final List<Line> all;
  private final Deque<Line> idle;
  private final Semaphore turns = new Semaphore(POOL_SIZE, true);

  Lines(Transport transport, Endpoint server, RedisOptions options) {
    // WAIT blocks its connection, and would hold up everyone who shares it.
    pooled = !transport.multiplexes() || options.replicas() > 0;
    all =
        Stream.generate(() -> new Line(transport, server, options.timeout()))
            .limit(pooled ? POOL_SIZE : 1)
            .toList();
    idle = new ConcurrentLinkedDeque<>(all);
  }

  Replies exchange(List<String[]> commands, Deadline deadline) throws IOException {
    if (!pooled) {
      return all.get(0).exchange(commands, deadline);
    }
    deadline.acquire(turns);
    Line line = idle.removeFirst();
    try {
      Replies replies = line.exchange(commands, deadline);
      if (replies.repeated()) {
        hangUp(); // Whatever killed this link has most likely killed the idle ones too.
      }
      return replies;
    } finally {
      idle.addFirst(line);
      turns.release();
    }
  }

  /** Drops the links that no one caller has to itself. */
  void hangUp() {
    idle.forEach(Line::hangUp);
  }

  void close() {
    all.forEach(Line::close);
  }
}
