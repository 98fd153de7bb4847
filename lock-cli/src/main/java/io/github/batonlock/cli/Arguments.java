package io.github.batonlock.cli;

import java.util.List;

/**
 * The command line, cut at the {@code --} of {@code run}. The parser never sees the user's command,
 * so it cannot change it, or take its first word for a name that was left out.
 */
record Arguments(List<String> own, List<NativeText> command) {
  static Arguments of(List<NativeText> all) {
    List<String> words = all.stream().map(NativeText::toString).toList();
    int dashes = isRun(words) ? words.indexOf("--") : -1;
    List<NativeText> own = dashes < 0 ? all : all.subList(0, dashes);
    return new Arguments(
        own.stream().map(word -> word.utf8("A name or an option")).toList(),
        dashes < 0 ? List.of() : all.subList(dashes + 1, all.size()));
  }

  private static boolean isRun(List<String> words) {
    int subcommand = 0;
    while (subcommand < words.size() && words.get(subcommand).startsWith("-")) {
      subcommand += words.get(subcommand).equals("--url") ? 2 : 1;
    }
    return subcommand < words.size() && words.get(subcommand).equals("run");
  }
}
