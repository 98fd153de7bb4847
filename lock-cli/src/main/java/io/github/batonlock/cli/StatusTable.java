package io.github.batonlock.cli;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.internal.Printable;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Locks as a table for people, with a row for each holder. */
final class StatusTable {
  static final String HELP =
      "There is a row for each holder. LEFT is the time until its lease lapses unless it is"
          + " renewed. SINCE is when it began to ask for the lock, by its own clock. QUEUED counts"
          + " the places in the queue; waiters on SQL take none. OWNER is the id that 'baton free'"
          + " takes: label/host/process/thread/time/random.";

  /** A longer cell shifts the rest of its own row, and not the whole table. */
  private static final int WIDEST_COLUMN = 48;

  private static final List<String> HEADINGS = List.of("NAME", "LEFT", "SINCE", "QUEUED", "OWNER");

  /** It is part of the name, and would pass for the column's padding. */
  private static final Pattern SPACE_AT_AN_END = Pattern.compile("^ | $");

  private StatusTable() {}

  static List<String> lines(List<LockStatus> locks) {
    List<List<String>> rows = new ArrayList<>(List.of(HEADINGS));
    for (LockStatus lock : locks) {
      lock.holders().forEach(holder -> rows.add(row(lock, holder)));
    }
    StringBuilder format = new StringBuilder();
    for (int column = 0; column < HEADINGS.size() - 1; column++) {
      format.append("%-").append(width(rows, column)).append("s  ");
    }
    String rowFormat = format + "%s";
    return rows.stream().map(row -> rowFormat.formatted(row.toArray())).toList();
  }

  private static List<String> row(LockStatus lock, Holder holder) {
    return List.of(
        SPACE_AT_AN_END.matcher(Printable.of(lock.name())).replaceAll("\\\\u0020"),
        holder.remaining().map(StatusTable::brief).orElse("forever"),
        holder.askedAt().map(time -> time.truncatedTo(ChronoUnit.SECONDS).toString()).orElse("-"),
        Integer.toString(lock.queued()),
        Printable.of(holder.owner()));
  }

  private static int width(List<List<String>> rows, int column) {
    return Math.min(
        WIDEST_COLUMN, rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow());
  }

  private static String brief(Duration time) {
    if (time.toHours() > 0) {
      return time.toHours() + "h" + time.toMinutesPart() + "m";
    }
    if (time.toMinutes() > 0) {
      return time.toMinutes() + "m" + time.toSecondsPart() + "s";
    }
    return time.toSeconds() + "." + time.toMillisPart() / 100 + "s";
  }
}
