package io.github.batonlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Holder;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.testing.Fixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A Redis for each test, the library on it, and ways to start the command on it. */
abstract class CommandFixture extends Fixture {
  /**
   * A JVM that starts on a loaded machine may need longer than the default for its first request.
   */
  static final String PATIENT = "timeout=30s";

  /** A command that runs until its input ends. */
  static final String HOLD = "echo started; cat";

  @TempDir Path folder;
  final Map<String, String> environment = new HashMap<>();
  RedisServer redis;
  Locks locks;

  @BeforeEach
  void startRedis() {
    redis = closing(RedisServer.start());
    use(redis.url() + "?" + PATIENT);
  }

  void use(String url) {
    environment.put("BATON_URL", url);
    locks = closing(Locks.open(url));
  }

  Baton start(String... arguments) throws IOException {
    return start(Baton.command(arguments));
  }

  Baton start(List<String> command) throws IOException {
    return closing(new Baton(folder, environment, command));
  }

  Baton.Result baton(String... arguments) throws IOException {
    return start(arguments).result();
  }

  /**
   * Runs a script in which {@code "$@"} is baton. A shell can give it bytes that this JVM cannot.
   */
  Baton.Result inShell(String script) throws IOException {
    return start(
            Stream.concat(Stream.of("sh", "-c", script, "sh"), Baton.command().stream()).toList())
        .result();
  }

  /** Starts {@code run job} on a script, and waits until that has printed "started". */
  Baton running(String script, String... options) throws IOException {
    List<String> command = new ArrayList<>(Baton.command("run", "job"));
    command.addAll(List.of(options));
    command.addAll(List.of("--", "sh", "-c", script));
    Baton baton = start(command);
    baton.awaitOutput("started");
    return baton;
  }

  List<Holder> holders() {
    return locks.lock("job").status().holders();
  }

  static Baton.Result success(String out) {
    return new Baton.Result(0, out, "");
  }

  static void assertFailure(Baton.Result result, int status, String... messageParts) {
    assertThat(result.status()).as("the status of %s", result).isEqualTo(status);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).startsWith("baton: ").contains(messageParts);
  }
}
