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

/** Another JVM that runs one of the {@link NodePrograms}, to be frozen, killed or measured. */
final class Node implements AutoCloseable {
  static final String ANSWER = "answer: ";

  private final ChildProcess jvm;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
  private final List<String> output = new CopyOnWriteArrayList<>();

  private Node(ChildProcess jvm) {
    this.jvm = jvm;
    Thread reader = new Thread(this::read, "node-output");
    reader.setDaemon(true);
    reader.start();
  }

  static Node start(Client client, String url, String... program) throws IOException {
    return start(List.of(), Map.of("BATON_PROVIDER", client.provider(), "BATON_URL", url), program);
  }

  static Node start(List<String> jvmOptions, Map<String, String> environment, String... program)
      throws IOException {
    ProcessBuilder command = ChildProcess.java(jvmOptions, NodePrograms.class, program);
    command.environment().putAll(environment);
    return new Node(ChildProcess.start(command.redirectErrorStream(true)));
  }

  private void read() {
    try {
      jvm.process().inputReader(UTF_8).lines().forEach(this::sort);
    } catch (UncheckedIOException killed) {
      output.add(killed.toString());
    }
    answers.add("The node has ended:\n" + String.join("\n", output));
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
    jvm.process().getOutputStream().write('\n');
    jvm.process().getOutputStream().flush();
  }

  void assertExitsByItself() throws InterruptedException {
    assertThat(jvm.process().waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(jvm.process().exitValue()).as("%s", output).isZero();
  }

  ChildProcess jvm() {
    return jvm;
  }

  @Override
  public void close() {
    jvm.kill();
  }
}
