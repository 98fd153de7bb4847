package io.github.batonlock.cli;

import static io.github.batonlock.testing.Eventually.PROCESS_PATIENCE;
import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A process of the runnable jar, in the environment that cron gives: a PATH, and no locale. */
final class Baton implements AutoCloseable {
  static final Path JAR = Path.of("target/baton.jar").toAbsolutePath();
  private static final String JAVA_HOME = System.getProperty("java.home");

  /** A test run in the background ignores SIGINT or SIGHUP, and its children would inherit that. */
  private static final List<String> WITH_DEFAULT_SIGNALS =
      List.of("perl", "-e", "$SIG{INT} = $SIG{HUP} = 'DEFAULT'; exec @ARGV");

  private final Process process;
  private final Path out;
  private final Path err;

  record Result(int status, String out, String err) {}

  Baton(Path folder, Map<String, String> variables, List<String> command) throws IOException {
    out = Files.createTempFile(folder, "out", "");
    err = Files.createTempFile(folder, "err", "");
    ProcessBuilder builder =
        new ProcessBuilder(Stream.concat(WITH_DEFAULT_SIGNALS.stream(), command.stream()).toList());
    builder.environment().keySet().retainAll(Set.of("PATH", "HOME"));
    builder.environment().put("JAVA_HOME", JAVA_HOME);
    builder.environment().putAll(variables);
    process =
        builder
            .directory(folder.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
  }

  static List<String> command(String... arguments) {
    List<String> java =
        List.of(
            JAVA_HOME + "/bin/java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            JAR.toString());
    return Stream.concat(java.stream(), Stream.of(arguments)).toList();
  }

  long pid() {
    return process.pid();
  }

  /** Waits until the standard output has this text, and returns all of it. */
  String awaitOutput(String text) throws IOException {
    awaitProcesses("the output has " + text)
        .until(() -> !process.isAlive() || read(out).contains(text));
    assertThat(read(out)).as("the output, with the errors: %s", read(err)).contains(text);
    return read(out);
  }

  void signal(String name) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -s " + name + " " + pid()).start().waitFor())
        .isZero();
  }

  /** Gives it this input and then the end of the input, and waits for it to exit. */
  Result finish(String input) throws IOException {
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(UTF_8));
    }
    return result();
  }

  Result result() throws IOException {
    awaitProcesses("baton has exited")
        .atMost(PROCESS_PATIENCE.multipliedBy(3))
        .until(() -> !process.isAlive());
    return new Result(process.exitValue(), read(out), read(err));
  }

  @Override
  public void close() throws IOException {
    if (process.isAlive()) {
      List<ProcessHandle> descendants = process.descendants().toList();
      process.destroyForcibly();
      descendants.forEach(ProcessHandle::destroyForcibly);
    }
    process.getOutputStream().close();
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
