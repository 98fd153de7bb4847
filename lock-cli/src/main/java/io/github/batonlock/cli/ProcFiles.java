package io.github.batonlock.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;

/** Reads what Linux tells of a process. Other systems tell nothing this way. */
final class ProcFiles {
  private ProcFiles() {}

  /** The entries of {@code cmdline} or {@code environ}, with one char for each byte. */
  static List<String> entries(ProcessHandle process, String file) {
    List<String> parts = Arrays.asList(read(process, file).split("\0", -1));
    return parts.subList(0, parts.size() - 1); // Each entry ends in a NUL.
  }

  /** Whether the process has ended, and only waits for its parent to notice. */
  static boolean isZombie(ProcessHandle process) {
    String stat = read(process, "stat");
    return stat.startsWith(") Z", stat.lastIndexOf(')'));
  }

  private static String read(ProcessHandle process, String file) {
    try (InputStream in = new FileInputStream("/proc/" + process.pid() + "/" + file)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }
}
