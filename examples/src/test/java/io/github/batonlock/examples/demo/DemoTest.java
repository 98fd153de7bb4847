package io.github.batonlock.examples.demo;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.examples.demo.BrokenProvider.Flaw;
import io.github.batonlock.spi.LockProvider;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DemoTest {
  @TempDir static Path folder;

  private static final List<Process> processes = new ArrayList<>();
  private static final Map<Flaw, Run> broken = new EnumMap<>(Flaw.class);
  private static Run sound;

  private record Run(Process process, Path log) {
    String outputAfterExitingWith(int status) throws Exception {
      boolean ended = process.waitFor(90, SECONDS);
      String output = Files.readString(log);
      assertThat(ended).as(output).isTrue();
      assertThat(process.exitValue()).as(output).isEqualTo(status);
      return output;
    }
  }

  /** The demo mostly sleeps, so all of its runs share the same seconds. */
  @BeforeAll
  static void startTheDemos() throws IOException {
    Path services = Files.createDirectories(folder.resolve("META-INF/services"));
    Files.writeString(
        services.resolve(LockProvider.class.getName()), BrokenProvider.class.getName());
    for (Flaw flaw : Flaw.values()) {
      broken.put(flaw, demo("broken:" + flaw));
    }
    sound = demo("memory:");
  }

  @AfterAll
  static void endWhatIsStillRunning() {
    processes.forEach(Process::destroyForcibly);
  }

  @Test
  void inMemoryItShowsTheWholeStory() throws Exception {
    assertThat(sound.outputAfterExitingWith(0))
        .containsSubsequence(
            "skips",
            "skips",
            "is kept out",
            "is told",
            ": accepted",
            ": refused",
            "All as promised");
  }

  @ParameterizedTest
  @CsvSource({
    "GRANTS_TO_ALL, 3 workers got the lock",
    "NEVER_EXTENDS, got in while the job was running",
    "RENEWS_WHAT_IS_GONE, was not told of its loss",
    "REPEATS_TOKENS, token 1 is not above 1"
  })
  void onABrokenLockItSaysWhatWasWrongAndExitsWithOne(Flaw flaw, String complaint)
      throws Exception {
    assertThat(broken.get(flaw).outputAfterExitingWith(1))
        .contains("WRONG: ", complaint)
        .doesNotContain("All as promised");
  }

  @Test
  void aUrlThatNobodyServesIsAnErrorWithoutItsPassword() throws Exception {
    assertThat(demo("unknown://user:secret@localhost").outputAfterExitingWith(2))
        .contains("No lock provider")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @CsvSource({
    "zookeeper, Unknown backend",
    "Redis, Choose jedis or lettuce",
    "redis://:secret@localhost, backend first",
    "Memory|redis://:secret@localhost, takes no URL but memory:NAME",
    "' JEDIS |:secret@localhost', starts with a Redis scheme",
    "JDBC|postgres://me:secret@localhost/shop, starts with jdbc:postgresql:",
    "mysql, choose jdbc and give its URL",
    "'lettuce| ', The URL is empty",
    "jedis|redis://:a|secret@localhost, Too many arguments"
  })
  void theScriptRefusesBadArgumentsBeforeItBuilds(String arguments, String cause) throws Exception {
    List<String> command = new ArrayList<>(List.of("bash", "../scripts/demo"));
    command.addAll(List.of(arguments.split("\\|")));

    assertThat(start(new ProcessBuilder(command)).outputAfterExitingWith(2))
        .contains(cause, "Usage: ")
        .doesNotContain("secret", "Building");
  }

  private static Run demo(String url) throws IOException {
    ProcessBuilder java =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-cp",
            folder + File.pathSeparator + System.getProperty("java.class.path"),
            Demo.class.getName());
    java.environment().put("BATON_URL", url);
    java.environment().remove("BATON_PROVIDER");
    return start(java);
  }

  private static Run start(ProcessBuilder command) throws IOException {
    Path log = Files.createTempFile(folder, "demo", ".log");
    Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    processes.add(process);
    return new Run(process, log);
  }
}
