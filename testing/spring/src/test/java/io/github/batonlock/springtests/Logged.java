package io.github.batonlock.springtests;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the messages that Baton logs. */
final class Logged extends Handler {
  private final List<String> messages = new CopyOnWriteArrayList<>();

  private Logged() {}

  static List<String> during(Runnable work) {
    Logged logged = new Logged();
    Logger logger = Logger.getLogger("io.github.batonlock");
    logger.addHandler(logged);
    try {
      work.run();
    } finally {
      logger.removeHandler(logged);
    }
    return logged.messages;
  }

  @Override
  public void publish(LogRecord record) {
    messages.add(record.getMessage());
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
