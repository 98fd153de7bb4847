package io.github.batonlock.cli;

import static java.util.stream.Collectors.joining;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;

/** Locks as JSON for scripts. It is ASCII, and a parser gets the exact names and ids back. */
final class StatusJson {
  private StatusJson() {}

  static String of(List<LockStatus> locks, boolean truncated) {
    return "{\"locks\":%s,\"truncated\":%s}".formatted(array(locks, StatusJson::of), truncated);
  }

  static String of(LockStatus lock) {
    return "{\"name\":%s,\"queued\":%s,\"holders\":%s}"
        .formatted(string(lock.name()), lock.queued(), array(lock.holders(), StatusJson::holder));
  }

  private static String holder(Holder holder) {
    return "{\"owner\":%s,\"askedAt\":%s,\"remainingMillis\":%s}"
        .formatted(
            string(holder.owner()),
            holder.askedAt().map(time -> string(time.toString())).orElse("null"),
            holder.remaining().map(time -> Long.toString(time.toMillis())).orElse("null"));
  }

  private static <T> String array(List<T> items, Function<T, String> json) {
    return items.stream().map(json).collect(joining(",", "[", "]"));
  }

  private static String string(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c > '~') {
        json.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        json.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
    }
    return json.append('"').toString();
  }
}
