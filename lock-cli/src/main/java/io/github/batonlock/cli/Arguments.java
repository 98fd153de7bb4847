package io.github.batonlock.cli;

import java.util.List;

/**
 * The command line, cut at the {@code --} of {@code run}. The parser never sees the user's command,
 * so it cannot change it, or take its first word for a name that was left out.
 */
record Arguments(List<String> own, List<NativeText> command) {
  static Arguments of(List<NativeText> all) {
    List<String> words = all.stream().map(NativeText::toString).toList();
    int first = words.indexOf("--");
    int dashes = words.subList(0, Math.max(0, first)).contains("run") ? first : -1;
    List<NativeText> own = dashes < 0 ? all : all.subList(0, dashes);
    return new Arguments(
        own.stream().map(word -> word.utf8("A name or an option")).toList(),
        dashes < 0 ? List.of() : all.subList(dashes + 1, all.size()));
  }
}
