package io.github.batonlock.cli;

import io.github.batonlock.LockStatus;
import io.github.batonlock.Locks;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code baton list}: the locks that are held now. */
@Command(
    name = "list",
    header = "List the locks that are held.",
    description = {"", StatusTable.HELP, ""})
final class ListCommand extends Subcommand {
  @Parameters(
      paramLabel = "PREFIX",
      arity = "0..1",
      description = "List only the names that start with this text. It is not a pattern.")
  String prefix = "";

  @Option(
      names = "--limit",
      paramLabel = "N",
      description = "List at most N locks, and say if there are more. By default, 1000.")
  int limit = 1000;

  @Option(
      names = "--json",
      description =
          "Print {\"locks\": [...], \"truncated\": false}, with each lock as in 'who --json'.")
  boolean json;

  @Override
  public Integer call() {
    List<LockStatus> found;
    try (Locks locks = store().withoutCreatingTable().open()) {
      found = locks.held(prefix, limit + 1);
    }
    boolean truncated = found.size() > limit;
    List<LockStatus> shown = truncated ? found.subList(0, limit) : found;
    if (json) {
      Terminal.print(StatusJson.of(shown, truncated));
    } else if (shown.isEmpty()) {
      Terminal.say("No lock " + (prefix.isEmpty() ? "" : "with that prefix ") + "is held.");
    } else {
      StatusTable.lines(shown).forEach(Terminal::print);
    }
    if (truncated) {
      Terminal.say(
          "More locks are held than the "
              + limit
              + " shown. Raise --limit, or give a longer prefix.");
    }
    return ExitStatus.OK;
  }
}
