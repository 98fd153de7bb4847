package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;

/** Another JVM that runs one of the {@link ChildPrograms}, to be frozen, killed or measured. */
final class ChildJvm implements AutoCloseable {
  static final String ANSWER = "answer: ";

  private final ChildProcess process;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
  private final List<String> output = new CopyOnWriteArrayList<>();

  private ChildJvm(ChildProcess process) {
    this.process = process;
    Thread reader = new Thread(this::read, "child-output");
    reader.setDaemon(true);
    reader.start();
  }

  static ChildJvm start(ClientKind client, String url, String... program) throws IOException {
    return start(List.of(), Map.of("BATON_PROVIDER", client.provider(), "BATON_URL", url), program);
  }

  static ChildJvm start(List<String> jvmOptions, Map<String, String> environment, String... program)
      throws IOException {
    ProcessBuilder command = ChildProcess.java(jvmOptions, ChildPrograms.class, program);
    command.environment().putAll(environment);
    return new ChildJvm(ChildProcess.start(command.redirectErrorStream(true)));
  }

  private void read() {
    try {
      process.process().inputReader(UTF_8).lines().forEach(this::sort);
    } catch (UncheckedIOException killed) {
      output.add(killed.toString());
    }
    answers.add("The child JVM has ended:\n" + String.join("\n", output));
  }

  private void sort(String line) {
    if (line.startsWith(ANSWER)) {
      answers.add(line.substring(ANSWER.length()));
    } else {
      output.add(line);
    }
  }

  /** The program's next answer. */
  String answer() throws InterruptedException {
    return answers.take();
  }

  /** Lets a program that has paused go on. */
  void proceed() throws IOException {
    process.process().getOutputStream().write('\n');
    process.process().getOutputStream().flush();
  }

  void assertExitsByItself() throws InterruptedException {
    assertThat(process.process().waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(process.process().exitValue()).as("%s", output).isZero();
  }

  ChildProcess process() {
    return process;
  }

  @Override
  public void close() {
    process.kill();
  }
}
