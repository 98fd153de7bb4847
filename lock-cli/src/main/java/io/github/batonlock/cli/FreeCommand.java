package io.github.batonlock.cli;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.Printable;
import io.github.batonlock.internal.config.Limits;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code baton free}: takes a lock from one named holder. */
@Command(
    name = "free",
    header = "Free a lock, if the given holder still has it.",
    description = {
      "",
      "Stop the holder first if you can. A live one works on beside the next holder until its next"
          + " renewal, up to a third of a lease later. Others that share the lock keep it.",
      ""
    },
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:That holder's lease was ended.",
      "1:That holder does not have the lock. Nothing was changed.",
      "69:The store failed."
    })
final class FreeCommand extends Subcommand {
  @Parameters(paramLabel = "NAME", description = "The lock's name.")
  String name = "";

  @Option(
      names = "--owner",
      paramLabel = "ID",
      required = true,
      description = "The holder's whole owner id, as 'baton who NAME' shows it.")
  String owner = "";

  @Override
  public Integer call() {
    Limits.name(name);
    try (Locks locks = store().withoutCreatingTable().open()) {
      DistributedLock lock = locks.lock(name);
      List<Holder> holders = lock.status().holders();
      Optional<Holder> named = named(holders);
      if (named.isPresent() && lock.forceRelease(named.get())) {
        Terminal.print("Freed '" + name + "' from " + named.get().owner());
        return ExitStatus.OK;
      }
      Terminal.say(
          "Nothing was freed. "
              + (named.isPresent()
                  ? "That holder lost or released the lock just now."
                  : whyNot(lock, holders)));
      return ExitStatus.FAILED;
    }
  }

  /** The id may be exact, as from JSON, or as it was pasted from the table, with its escapes. */
  private Optional<Holder> named(List<Holder> holders) {
    return holders.stream()
        .filter(
            holder ->
                holder.owner().equals(owner) || Printable.of(holder.owner()).equals(owner.strip()))
        .findFirst();
  }

  private static String whyNot(DistributedLock lock, List<Holder> holders) {
    if (holders.isEmpty()) {
      return lock + " is not held.";
    }
    String others = holders.size() == 1 ? "" : " and " + (holders.size() - 1) + " more";
    return lock + " is not held by that owner, but by " + holders.get(0) + others + ".";
  }
}
