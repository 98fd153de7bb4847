package io.github.batonlock.cli;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.config.Limits;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code baton run}: takes a lock, and keeps it for as long as a command runs. */
@Command(
    name = "run",
    header = "Run a command while holding a lock.",
    customSynopsis = "baton run NAME [OPTION]... -- COMMAND [ARGUMENT]...",
    sortOptions = false,
    description = {
      "",
      "The command gets its arguments as given, baton's streams and environment, and the lease's"
          + " token in BATON_FENCING_TOKEN. SIGTERM, SIGINT and SIGHUP are passed on to it. The"
          + " lock is renewed until it has ended.",
      "",
      "If the lease is lost, the command and its children get SIGTERM, and SIGKILL "
          + ProcessTree.GRACE_SECONDS
          + " s later.",
      "",
      "If baton itself is killed, as by SIGKILL or SIGUSR1, the command runs on unguarded, and the lock lapses"
          + " after the lease. So stop baton with SIGTERM, or kill its whole process group.",
      "",
      "A duration D has a unit, as in 500ms, 30s or 1h30m.",
      ""
    },
    exitCodeListHeading = "%nThe exit status is the command's, or 128+N after signal N, or else:%n",
    exitCodeList = {
      "75:The lock is busy. The command did not run.",
      "69:The store failed. The command did not run.",
      "74:The lease was lost before the command had ended.",
      "126:The command cannot be run.",
      "127:The command was not found.",
      "2:The arguments or the URL are not valid."
    })
final class RunCommand extends Subcommand {
  @Parameters(paramLabel = "NAME", description = "The lock's name.")
  String name = "";

  @Option(
      names = "--wait",
      paramLabel = "D",
      description = "Wait this long for the lock. By default, try once.")
  Duration wait = Duration.ZERO;

  @Option(
      names = "--lease",
      paramLabel = "D",
      description = "How long the lock outlives a baton that dies. By default, 30s.")
  @Nullable Duration lease;

  @Option(
      names = "--hold-at-least",
      paramLabel = "D",
      description =
          "Leave the lock taken for this long from the grant, so that a host whose cron is late"
              + " does not run the job again. Baton exits without waiting for that.")
  @Nullable Duration atLeast;

  @Option(
      names = "--hold-at-most",
      paramLabel = "D",
      description = "Give up the lock and end the command this long after the grant.")
  @Nullable Duration atMost;

  @Option(
      names = "--shared-by",
      paramLabel = "N",
      description = "Allow up to N holders at once. By default, 1.")
  int sharedBy = 1;

  private final List<NativeText> words;

  RunCommand(List<NativeText> words) {
    this.words = words;
  }

  @Override
  public Integer call() throws InterruptedException {
    Limits.name(name);
    if (words.isEmpty()) {
      throw new IllegalArgumentException(
          "The command is missing. Write baton run NAME -- COMMAND.");
    }
    StoreUrl store = store();
    Program program = new Program(words);
    program.checkRunnable();
    try (Locks locks = store.open()) {
      return new LockedRun(withTerms(locks.lock(name)), program).run(wait);
    }
  }

  private DistributedLock withTerms(DistributedLock plain) {
    DistributedLock lock = plain.sharedBy(sharedBy);
    lock = lease == null ? lock : lock.withLease(lease);
    lock = atLeast == null ? lock : lock.holdAtLeast(atLeast);
    return atMost == null ? lock : lock.holdAtMost(atMost);
  }
}
