package io.github.batonlock.cli;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Signals and losses. The scripts block by reading their input, and so end with the test. */
class EndingTest extends CommandFixture {
  /** Gives a background job the script's input, and notes its process id. */
  private static final String CHILD = "exec 3<&0; child() { \"$@\" <&3 & echo $! >>pids; }; ";

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "INT", "HUP"})
  void aSignalIsPassedOnAndTheLockIsKeptUntilTheCommandEnds(String signal) throws Exception {
    String script =
        "exec perl -e '$|=1; $SIG{%s} = sub { print qq(got $_[0]\\n); <STDIN>; exit 3 }; print qq(started\\n); sleep 1 while 1'";
    Baton baton = running(script.formatted(signal));
    baton.signal(signal);
    baton.awaitOutput("got " + signal);

    assertThat(holders()).hasSize(1);
    assertThat(baton.finish(""))
        .isEqualTo(new Baton.Result(3, "started\ngot " + signal + "\n", ""));
    assertThat(holders()).isEmpty();
  }

  @Test
  @Tag("long")
  void theLeaseIsRenewedAfterASignal() throws Exception {
    Baton baton = running("trap '' TERM; " + HOLD, "--lease", "6s");
    baton.signal("TERM");
    redis.call("PEXPIRE", "lock:job", "600000");

    awaitProcesses("a renewal").until(() -> redis.number("PTTL", "lock:job") <= 6000);
    assertThat(baton.finish("")).isEqualTo(success("started\n"));
  }

  @Test
  void aShellThatDiesOfASignalLeavesNoChildAtWorkWithoutTheLock() throws Exception {
    Baton baton = running(CHILD + "child sleep 300; echo started; wait");
    baton.signal("TERM");

    assertThat(baton.result()).isEqualTo(new Baton.Result(143, "started\n", ""));
    assertThat(children()).hasSize(1).noneMatch(EndingTest::isRunning);
    assertThat(holders()).isEmpty();
  }

  @Test
  void aShellThatIsKilledWithoutBatonsKnowledgeLeavesNoChildEither() throws Exception {
    Baton baton = running(CHILD + "child sleep 300; echo started; kill -9 $$");

    assertThat(baton.result().status()).isEqualTo(137);
    assertThat(children()).hasSize(1).noneMatch(EndingTest::isRunning);
  }

  @Test
  void aSignalEndsTheWaitAndLeavesNoPlaceInTheQueue() throws Exception {
    redis.call("SET", "lock:job", "someone");
    Baton waiter = start("run", "job", "--wait", "1h", "--", "echo", "ran");
    awaitProcesses("it is in the queue").until(() -> locks.lock("job").status().queued() == 1);
    assertThat(redis.list("KEYS", "*queue*")).hasSize(1);
    waiter.signal("INT");

    assertThat(waiter.result()).isEqualTo(new Baton.Result(130, "", ""));
    assertThat(redis.list("KEYS", "*queue*")).isEmpty();
  }

  @Test
  void aLossEndsTheCommandWithItsChildrenItsOrphansAndWhatItForksMeanwhile() throws Exception {
    ProcessHandle bystander = new ProcessBuilder("sleep", "300").start().toHandle();
    closing(bystander::destroyForcibly);
    String script =
        CHILD
            + """
            child env -i sleep 300
            (child sleep 300)
            trap 'child sleep 300; echo got TERM' TERM
            echo $$ >>pids; echo started
            read line; read line
            """;
    Baton baton = running(script, "--lease", "6s");
    redis.call("DEL", "lock:job");
    Baton.Result result = baton.result();

    assertThat(result.status()).isEqualTo(74);
    assertThat(result.out()).isEqualTo("started\ngot TERM\n");
    assertThat(result.err()).startsWith("baton: Lost the lease on 'job'").hasLineCount(1);
    assertThat(children()).hasSize(4).noneMatch(EndingTest::isRunning);
    assertThat(bystander.isAlive()).isTrue();
  }

  @Test
  void holdAtMostEndsTheCommand() throws Exception {
    assertFailure(
        baton("run", "job", "--hold-at-most", "2s", "--", "cat"), 74, "holdAtMost was reached");
  }

  @Test
  void aLossThatOnlyTheReleaseNoticesGives74() throws Exception {
    Baton baton = running(HOLD, "--lease", "1h");
    redis.call("SET", "lock:job", "successor");

    assertThat(baton.finish("").status()).isEqualTo(74);
    assertThat(redis.text("GET", "lock:job")).isEqualTo("successor");
  }

  @Test
  @Tag("long")
  void ifBatonIsKilledTheCommandRunsOnAndTheLockLapses() throws Exception {
    Baton baton = running("echo $$ >pids; echo started; exec sleep 300", "--lease", "6s");
    List<Long> command = children();
    ProcessHandle.of(command.get(0)).ifPresent(process -> closing(process::destroyForcibly));
    baton.signal("KILL");
    assertThat(redis.number("PTTL", "lock:job")).isLessThanOrEqualTo(6000);

    awaitProcesses("the lock has lapsed").until(() -> holders().isEmpty());
    assertThat(command).allMatch(EndingTest::isRunning);
  }

  private List<Long> children() throws IOException {
    return Files.readAllLines(folder.resolve("pids")).stream().map(Long::valueOf).toList();
  }

  private static boolean isRunning(long pid) {
    return ProcessHandle.of(pid).filter(process -> !ProcFiles.isZombie(process)).isPresent();
  }
}
