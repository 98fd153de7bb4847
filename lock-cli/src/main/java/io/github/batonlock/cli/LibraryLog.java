package io.github.batonlock.cli;

import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.regex.Pattern;

/** Takes the library's warnings, and silences the drivers, whose logs may quote a URL. */
final class LibraryLog extends Handler {
  /** A field, because a logger that nobody refers to is collected, with its settings. */
  private static final Logger LOGGER = Logger.getLogger("io.github.batonlock");

  /** The subcommands report a loss and an unreachable store themselves. */
  private static final Pattern SAID_ELSEWHERE =
      Pattern.compile("Lost the lease on |(Redis|The database) will be tried again on use");

  private final Consumer<String> warnings;

  private LibraryLog(Consumer<String> warnings) {
    this.warnings = warnings;
  }

  static void sendTo(Consumer<String> warnings) {
    LogManager.getLogManager().reset();
    LOGGER.setLevel(Level.WARNING);
    LOGGER.addHandler(new LibraryLog(warnings));
  }

  @Override
  public void publish(LogRecord entry) {
    String message = entry.getMessage();
    if (!SAID_ELSEWHERE.matcher(message).lookingAt()) {
      warnings.accept(entry.getThrown() == null ? message : message + " " + entry.getThrown());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
