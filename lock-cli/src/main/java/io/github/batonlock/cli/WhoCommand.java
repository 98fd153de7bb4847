package io.github.batonlock.cli;

import io.github.batonlock.LockStatus;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.config.Limits;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code baton who}: the holders of one lock. */
@Command(
    name = "who",
    header = "Show who holds a lock.",
    description = {
      "",
      StatusTable.HELP,
      "",
      "The exit status is 0 whether the lock is held or free.",
      ""
    })
final class WhoCommand extends Subcommand {
  @Parameters(paramLabel = "NAME", description = "The lock's name, without the store's key prefix.")
  String name = "";

  @Option(
      names = "--json",
      description =
          "Print an object with name, queued and holders. Each holder has owner, askedAt and"
              + " remainingMillis.")
  boolean json;

  @Override
  public Integer call() {
    Limits.name(name);
    LockStatus status;
    try (Locks locks = store().withoutCreatingTable().open()) {
      status = locks.lock(name).status();
    }
    if (json) {
      Terminal.print(StatusJson.of(status));
    } else if (status.holders().isEmpty()) {
      Terminal.print(status + ".");
    } else {
      StatusTable.lines(List.of(status)).forEach(Terminal::print);
    }
    return ExitStatus.OK;
  }
}
