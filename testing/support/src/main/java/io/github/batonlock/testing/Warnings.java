package io.github.batonlock.testing;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Baton's warnings, from every test that runs meanwhile. */
public final class Warnings extends Handler implements AutoCloseable {
  private final Logger logger = Logger.getLogger("io.github.batonlock");
  private final List<String> messages = new CopyOnWriteArrayList<>();

  public Warnings() {
    logger.addHandler(this);
  }

  public List<String> containing(String text) {
    return messages.stream().filter(message -> message.contains(text)).toList();
  }

  @Override
  public void publish(LogRecord entry) {
    if (entry.getLevel().intValue() >= Level.WARNING.intValue()) {
      messages.add(entry.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    logger.removeHandler(this);
  }
}
