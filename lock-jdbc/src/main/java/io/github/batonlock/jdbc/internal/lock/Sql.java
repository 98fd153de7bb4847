package io.github.batonlock.jdbc.internal.lock;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * SQL as JDBC wants it, and the name of each {@code ?} in it.
 *
 * @param statements how many statements the text has
 */
record Sql(String text, List<String> parameters, int statements) {
  private static final Pattern PARAMETER = Pattern.compile(":(\\w+)");

  /** From SQL with parameters such as {@code :name}. */
  static Sql of(String named) {
    return new Sql(
        PARAMETER.matcher(named).replaceAll("?"),
        PARAMETER.matcher(named).results().map(found -> found.group(1)).toList(),
        named.split(";", -1).length);
  }

  /** The condition so many times, joined by OR, with 0, 1 and so on in place of each {@code #}. */
  static String anyOf(String condition, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> condition.replace("#", Integer.toString(i)))
        .collect(joining(" OR ", "(", ")"));
  }
}
