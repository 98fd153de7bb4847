package io.github.batonlock.redis.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ReconnectingConnectionTest {
  private static final List<String[]> PING = List.<String[]>of(new String[] {"PING"});
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final SlowTransport transport = new SlowTransport();
  private final ReconnectingConnection connection =
      new ReconnectingConnection(transport, new Endpoint("redis", 1), PATIENCE);

  @Test
  void aConnectThatOutlastsItsCallersServesTheNextOne() throws IOException {
    for (int caller = 0; caller < 3; caller++) {
      assertThatThrownBy(() -> connection.exchange(PING, Deadline.after(Duration.ofMillis(10))))
          .isInstanceOf(SocketTimeoutException.class);
    }

    transport.mayConnect.release(10);

    assertThat(connection.exchange(PING, Deadline.after(PATIENCE)).all()).containsExactly("PONG");
    assertThat(transport.connects).hasValue(1);
  }

  private static final class SlowTransport implements Transport, Transport.CommandConnection {
    final Semaphore mayConnect = new Semaphore(0);
    final AtomicInteger connects = new AtomicInteger();

    @Override
    public CommandConnection connect(Endpoint server) {
      connects.incrementAndGet();
      mayConnect.acquireUninterruptibly();
      return this;
    }

    @Override
    public List<Object> exchange(List<String[]> commands, Deadline deadline) {
      return List.of("PONG");
    }

    @Override
    public Subscription subscribe(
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
