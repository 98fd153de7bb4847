package io.github.batonlock.tck.internal.runner;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Filter;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/**
 * Keeps {@code java.util.logging} quiet until it is closed. The kit loses leases and cuts
 * connections on purpose, so messages about its own locks are dropped. It also opens hundreds of
 * stores, so any other message, such as a warning of eviction, is shown only once.
 */
public final class QuietLog implements AutoCloseable {
  private final List<Runnable> undo = new ArrayList<>();

  /** Repeats are dropped from the loggers whose names start with this. */
  public QuietLog(String loggers) {
    for (Handler handler : Logger.getLogger("").getHandlers()) {
      Set<String> shown = ConcurrentHashMap.newKeySet();
      Filter before = handler.getFilter();
      handler.setFilter(
          entry -> (before == null || before.isLoggable(entry)) && isNews(entry, loggers, shown));
      undo.add(() -> handler.setFilter(before));
    }
  }

  @Override
  public void close() {
    undo.forEach(Runnable::run);
  }

  private static boolean isNews(LogRecord entry, String loggers, Set<String> shown) {
    String message = String.valueOf(entry.getMessage());
    // jqwik takes a rule that was skipped in the last run for a failure, and says so for each.
    return !message.startsWith("After Failure Handling")
        && !message.contains(ScenarioRun.TAG_START)
        && (!String.valueOf(entry.getLoggerName()).startsWith(loggers)
            || shown.add(message.replaceAll("\\d+", "")));
  }
}
