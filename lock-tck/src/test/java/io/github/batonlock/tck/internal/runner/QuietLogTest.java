package io.github.batonlock.tck.internal.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;

class QuietLogTest {
  @Test
  void eachHandlerGetsAWarningOnce() {
    Logger root = Logger.getLogger("");
    List<Handler> handlers = List.of(new StreamHandler(), new StreamHandler());
    LogRecord warning = new LogRecord(Level.WARNING, "It may evict a lock");
    warning.setLoggerName("quiet");
    handlers.forEach(root::addHandler);
    try (QuietLog quiet = new QuietLog("quiet")) {
      assertThat(handlers).allMatch(handler -> handler.getFilter().isLoggable(warning));
      assertThat(handlers).noneMatch(handler -> handler.getFilter().isLoggable(warning));
    } finally {
      handlers.forEach(root::removeHandler);
    }
  }
}
