package io.github.batonlock;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps the engine's log off the console, for the test to read. */
public final class Log extends Handler implements BeforeEachCallback, AfterEachCallback {
  private static final Logger LOGGER = Logger.getLogger("io.github.batonlock");

  private final List<String> messages = new CopyOnWriteArrayList<>();
  private final boolean keep;

  private Log(boolean keep) {
    this.keep = keep;
  }

  public static Log captured() {
    return new Log(true);
  }

  public static Log discarded() {
    return new Log(false);
  }

  public List<String> messages() {
    return messages;
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    LOGGER.setUseParentHandlers(false);
    LOGGER.addHandler(this);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    LOGGER.removeHandler(this);
  }

  @Override
  public void publish(LogRecord record) {
    if (keep) {
      messages.add(record.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
