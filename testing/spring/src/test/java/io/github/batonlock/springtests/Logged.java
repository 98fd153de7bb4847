package io.github.batonlock.springtests;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects the messages that Baton logs, at every level that is on. */
final class Logged extends Handler {
  private final List<String> messages = new CopyOnWriteArrayList<>();

  private Logged() {}

  static List<String> during(Runnable work) {
    return from(Level.ALL, work);
  }

  /** A level that one application has set stays on in this JVM, so this leaves out the rest. */
  static List<String> warnings(Runnable work) {
    return from(Level.WARNING, work);
  }

  private static List<String> from(Level lowest, Runnable work) {
    Logged logged = new Logged();
    logged.setLevel(lowest);
    Logger logger = Logger.getLogger("io.github.batonlock");
    logger.addHandler(logged);
    try {
      work.run();
    } finally {
      logger.removeHandler(logged);
    }
    return logged.messages;
  }

  static List<String> atDebug(Runnable work) {
    Logger logger = Logger.getLogger("io.github.batonlock");
    Level before = logger.getLevel();
    logger.setLevel(Level.FINE);
    try {
      return during(work);
    } finally {
      logger.setLevel(before);
    }
  }

  @Override
  public void publish(LogRecord record) {
    if (isLoggable(record)) {
      messages.add(record.getMessage());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
