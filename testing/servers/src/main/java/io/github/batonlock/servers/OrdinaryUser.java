package io.github.batonlock.servers;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs the programs that refuse to run as root: PostgreSQL and PgBouncer. */
final class OrdinaryUser {
  /** The user {@code nobody}, and its group. */
  private static final String ID = "65534";

  private OrdinaryUser() {}

  /** Whether this JVM runs as root. */
  static boolean isNeeded() {
    return "root".equals(System.getProperty("user.name"));
  }

  /** The command as it is, or under root as {@code nobody}, who is then given the folder. */
  static List<String> command(Path folder, List<String> command) {
    if (!isNeeded()) {
      return command;
    }
    ChildProcess.run(List.of("chown", "-R", ID + ":" + ID, folder.toString()));
    List<String> wrapped = new ArrayList<>();
    // The present folder may be closed to that user. Both programs keep the process id.
    wrapped.addAll(List.of("env", "--chdir=" + folder));
    wrapped.addAll(List.of("setpriv", "--reuid=" + ID, "--regid=" + ID, "--clear-groups"));
    wrapped.addAll(command);
    return wrapped;
  }
}
