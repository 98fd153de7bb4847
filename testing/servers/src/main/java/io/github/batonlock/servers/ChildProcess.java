package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A process that can be frozen and killed, and that dies with this JVM, even under SIGKILL. */
public final class ChildProcess implements AutoCloseable {
  private static final Pattern RUNNING_OR_ASLEEP = Pattern.compile("(?m)^State:\\s+[RSD]");

  private final Process process;

  private ChildProcess(Process process, String lastSignal) {
    this.process = process;
    String end = "kill -" + lastSignal + " \"$1\"; kill -CONT \"$1\"";
    Process guard = whenThisJvmEnds(end, Long.toString(process.pid()));
    // The guard must not outlive the process, whose id may be given to another.
    var unused = process.onExit().thenRun(() -> guard.toHandle().destroyForcibly());
  }

  /** Starts a program. */
  public static ChildProcess start(ProcessBuilder program) throws IOException {
    return new ChildProcess(program.start(), "KILL");
  }

  /** Starts a server that appends to the log, and is ended by this signal when the JVM ends. */
  static ChildProcess startServer(List<String> command, Path log, String lastSignal) {
    var server = new ProcessBuilder(command).redirectErrorStream(true);
    try {
      return new ChildProcess(
          server.redirectOutput(Redirect.appendTo(log.toFile())).start(), lastSignal);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The command line of a JVM like this one, with this class path, tuned to start quickly. */
  public static ProcessBuilder java(List<String> jvmOptions, Class<?> main, String... arguments) {
    return java(System.getProperty("java.class.path"), jvmOptions, main, arguments);
  }

  /** The same, with another class path. */
  public static ProcessBuilder java(
      String classpath, List<String> jvmOptions, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(jdkTool("java"));
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto"));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", classpath, main.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  /** This JVM's class path, without the entries in whose file name the pattern is found. */
  public static String classpathWithout(String pattern) {
    Pattern unwanted = Pattern.compile(pattern);
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> !unwanted.matcher(new File(entry).getName()).find())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The process, for its streams and exit status. */
  public Process process() {
    return process;
  }

  /**
   * Sends SIGSTOP: its sockets stay open, and it does nothing. On a busy machine its threads run on
   * for milliseconds after the signal, so where Linux shows their states, this waits for them.
   */
  public void freeze() {
    signal("STOP");
    awaitProcesses("process " + process.pid() + " has stopped").until(() -> !hasLiveThread());
  }

  private boolean hasLiveThread() {
    File[] threads = new File("/proc/" + process.pid() + "/task").listFiles();
    return threads != null && Stream.of(threads).anyMatch(ChildProcess::isLive);
  }

  private static boolean isLive(File thread) {
    try {
      return RUNNING_OR_ASLEEP.matcher(Scratch.read(thread.toPath().resolve("status"))).find();
    } catch (UncheckedIOException ended) {
      return false;
    }
  }

  /** Sends SIGCONT. */
  public void thaw() {
    signal("CONT");
  }

  /** Sends SIGKILL and waits for the end. Harmless if the process has ended. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }

  void signal(String name) {
    if (!process.isAlive()) {
      throw new IllegalStateException("Process " + process.pid() + " has ended.");
    }
    run(List.of("sh", "-c", "kill -" + name + " " + process.pid()));
  }

  static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  /** Runs a short command to its end, and throws with its output if it fails. */
  static void run(List<String> command) {
    run(new ProcessBuilder(command));
  }

  static void run(ProcessBuilder program) {
    try {
      Process tool = program.redirectErrorStream(true).start();
      String output = new String(tool.getInputStream().readAllBytes(), UTF_8);
      if (tool.onExit().join().exitValue() != 0) {
        throw new IllegalStateException(program.command() + " failed: " + output);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a shell that runs the script once its input, a pipe from this JVM, closes. */
  static Process whenThisJvmEnds(String script, String argument) {
    try {
      return new ProcessBuilder(
              "sh", "-c", "trap '' INT TERM HUP; read line; " + script, "baton-guard", argument)
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.DISCARD)
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
