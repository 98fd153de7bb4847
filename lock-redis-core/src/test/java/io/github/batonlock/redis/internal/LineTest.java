package io.github.batonlock.redis.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class LineTest {
  private static final List<String[]> PING = List.<String[]>of(new String[] {"PING"});
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final SlowTransport transport = new SlowTransport();
  private final Line line = new Line(transport, new Endpoint("redis", 1), PATIENCE);

  @Test
  void aDialThatOutlastsItsCallersServesTheNextOne() throws IOException {
    for (int caller = 0; caller < 3; caller++) {
      assertThatThrownBy(() -> line.exchange(PING, Deadline.after(Duration.ofMillis(10))))
          .isInstanceOf(SocketTimeoutException.class);
    }

    transport.mayConnect.release(10);

    assertThat(line.exchange(PING, Deadline.after(PATIENCE)).all()).containsExactly("PONG");
    assertThat(transport.dials).hasValue(1);
  }

  private static final class SlowTransport implements Transport, Transport.Link {
    final Semaphore mayConnect = new Semaphore(0);
    final AtomicInteger dials = new AtomicInteger();

    @Override
    public Link connect(Endpoint server) {
      dials.incrementAndGet();
      mayConnect.acquireUninterruptibly();
      return this;
    }

    @Override
    public List<Object> exchange(List<String[]> commands, Deadline deadline) {
      return List.of("PONG");
    }

    @Override
    public Subscribed subscribe(
        Endpoint server, String channel, Consumer<String> onMessage, Runnable onEnd) {
      throw new UnsupportedOperationException();
    }

    @Override
    public boolean multiplexes() {
      return false;
    }

    @Override
    public void close() {}
  }
}
