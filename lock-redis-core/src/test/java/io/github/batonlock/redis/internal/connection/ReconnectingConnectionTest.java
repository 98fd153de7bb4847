package io.github.batonlock.redis.internal.connection;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReconnectingConnectionTest {
  private static final List<String[]> PING = List.<String[]>of(new String[] {"PING"});
  private static final Endpoint SERVER = new Endpoint("scripted", 1);

  private final GatedTransport transport = new GatedTransport();
  private final ReconnectingConnection connection =
      new ReconnectingConnection(transport, SERVER, PATIENCE);

  @Test
  void aConnectThatOutlastsItsCallersServesTheNextOne() throws IOException {
    transport.serve(SERVER, command -> "PONG");
    for (int caller = 0; caller < 3; caller++) {
      assertThatThrownBy(() -> connection.exchange(PING, Deadline.after(Duration.ofMillis(10))))
          .isInstanceOf(SocketTimeoutException.class);
    }

    transport.mayConnect.release(10);

    assertThat(connection.exchange(PING, Deadline.after(PATIENCE)).all()).containsExactly("PONG");
    assertThat(transport.attempts).hasValue(1);
  }
}
