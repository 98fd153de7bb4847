package io.github.batonlock.cli;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStatus;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RunTest extends CommandFixture {
  private static final String PRINT_AS_HEX =
      "sh -c 'printf \"%s|\" \"$@\" | od -An -v -tx1 | tr -d \" \\n\"' sh";

  @Test
  void theCommandRunsUnderTheLockWithBatonsStreamsAndGivesItsStatus() throws Exception {
    environment.put("BATON_PROVIDER", "lettuce");
    Baton baton = running(HOLD + "; echo trouble >&2; exit 7");

    assertThat(holders()).singleElement().asString().contains("/" + baton.pid() + "/");
    assertThat(baton.finish("input\n"))
        .isEqualTo(new Baton.Result(7, "started\ninput\n", "trouble\n"));
    assertThat(holders()).isEmpty();
  }

  @Test
  void theCommandGetsTheFencingToken() throws Exception {
    long before = locks.lock("job").callIfFree(Lease::fencingToken).orElseThrow();
    Baton.Result result = baton("run", "job", "--", "printenv", "BATON_FENCING_TOKEN");
    long after = locks.lock("job").callIfFree(Lease::fencingToken).orElseThrow();

    assertThat(Long.parseLong(result.out().strip())).isStrictlyBetween(before, after);
  }

  @Test
  void argumentsReachTheCommandExactlyAsGiven() throws Exception {
    Files.writeString(folder.resolve("file"), "expanded");
    List<String> odd =
        List.of(
            "@file",
            "@@file",
            "",
            "--help",
            "--",
            "--wait",
            "'a  b'",
            "\"c\"",
            "*",
            "$HOME",
            "${sys:user.home}",
            "\\n",
            "\n");
    List<String> command =
        new ArrayList<>(
            Baton.command("run", "@file", "--hold-at-least", "1h", "--", "printf", "[%s]"));
    command.addAll(odd);

    assertThat(start(command).result()).isEqualTo(success("[" + String.join("][", odd) + "]"));
    assertThat(locks.held("", 9)).extracting(LockStatus::name).containsExactly("@file");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LC_ALL=C.UTF-8"})
  void namesUrlsAndArgumentsKeepTheirBytesInAnyLocale(String locale) throws Exception {
    Baton.Result result =
        inShell(
            """
            e=$(printf '\\303\\251'); mkdir "$e"; cd "$e"
            BATON_URL="$BATON_URL&prefix=$e:" %s "$@" run "caf$e" --hold-at-least 1h -- \\
              %s "$e" "$(printf '\\377')1" '' '\\c%%s$(id)' "$e
            "; cd ..; rmdir "$e"
            """
                .formatted(locale, PRINT_AS_HEX));

    String expected =
        HexFormat.of().formatHex("\303\251|\3771||\\c%s$(id)|\303\251\n|".getBytes(ISO_8859_1));
    assertThat(result).isEqualTo(success(expected));
    assertThat(redis.number("EXISTS", "é:café")).isOne();
  }

  @Test
  void aNameThatIsNotUtf8IsRefused() throws Exception {
    assertFailure(inShell("\"$@\" run \"$(printf 'caf\\351')\" -- echo ran"), 2, "is not UTF-8");
  }

  @Test
  void aBusyLockGives75AndNamesItsHolder() throws Exception {
    redis.call("SET", "lock:job", "some\033[2Jone");

    assertFailure(
        baton("run", "job", "--", "echo", "ran"), 75, "'job' is busy", "some\\u001b[2Jone");
  }

  @Test
  void aWaiterRunsWhenTheLockIsReleased() throws Exception {
    Lease lease = locks.lock("job").tryAcquire().orElseThrow();
    Baton waiter = start("run", "job", "--wait", "5 min", "--", "echo", "ran");
    awaitProcesses("it is in the queue").until(() -> locks.lock("job").status().queued() == 1);
    lease.close();

    assertThat(waiter.result()).isEqualTo(success("ran\n"));
  }

  @Test
  void aSharedLockLetsInAsManyAsItsLimit() throws Exception {
    running(HOLD, "--shared-by", "2", "--lease", "1h");

    try (Lease second = locks.lock("job").shared().tryAcquire().orElseThrow()) {
      assertThat(locks.lock("job").shared().tryAcquire()).isEmpty();
      assertThat(holders()).anyMatch(holder -> holder.remaining().orElseThrow().toMinutes() > 50);
    }
  }

  @ParameterizedTest
  @CsvSource({"no-such-program, 127", "./plain-file, 126"})
  void aCommandThatCannotRunLeavesTheLockToOtherHosts(String program, int status) throws Exception {
    Files.writeString(folder.resolve("plain-file"), "echo ran");

    assertFailure(baton("run", "job", "--hold-at-least", "1h", "--", program), status, program);
    assertThat(holders()).isEmpty();
  }

  @Test
  @Tag("long")
  void aScriptWithoutItsInterpreterGives127AndTheLockIsReleased() throws Exception {
    Path script = Files.writeString(folder.resolve("script"), "#!/no/such/interpreter\n");
    assertThat(script.toFile().setExecutable(true)).isTrue();

    assertFailure(baton("run", "job", "--", "./script"), 127, "interpreter");
    assertThat(holders()).isEmpty();
  }

  @Test
  void aStoreThatRefusesTheLoginGives69AndShowsNoPassword() throws Exception {
    environment.put(
        "BATON_URL", " redis://nobody:s3cret@" + redis.address() + "?" + PATIENT + "\n");
    Baton.Result result = baton("run", "job", "--", "echo", "ran");

    assertFailure(result, 69, redis.address());
    assertThat(result.err()).doesNotContain("s3cret");
  }

  @Test
  @Tag("long")
  void aStoreThatIsDownGives69InOneLine() throws Exception {
    redis.kill();
    Baton.Result result = baton("run", "job", "--", "echo", "ran");

    assertFailure(result, 69, redis.address());
    assertThat(result.err()).hasLineCount(1);
  }

  @Test
  @Tag("long")
  void aStoreThatFailsAtTheReleaseWarnsAndKeepsTheCommandsStatus() throws Exception {
    Baton baton = running(HOLD, "--lease", "1h");
    redis.kill();
    Baton.Result result = baton.finish("");

    assertThat(result.status()).isZero();
    assertThat(result.err()).startsWith("baton: Warning: Could not release 'job'");
  }
}
