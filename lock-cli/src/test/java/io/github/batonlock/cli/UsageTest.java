package io.github.batonlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageTest extends CommandFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run job --Wait 5s -- true | There is no option --Wait.
          check --uri=URL         | There is no option --uri.
          run job --wait URL -- x | --wait takes a duration with a unit
          run job df -h           | Put -- before the command.
          run -- echo ran         | NAME is missing.
          """)
  void aMistakeGives2AndRepeatsNoPassword(String arguments, String message) throws Exception {
    String url = "redis://:s3cret@" + redis.address();
    Baton.Result result = baton(arguments.replace("URL", url).split(" ", -1));

    assertFailure(result, 2, message);
    assertThat(result.err()).doesNotContain("s3cret");
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          URL                           | Choose a subcommand
          run job echo URL              | Put -- before the command.
          run job --                    | The command is missing.
          run job --lease 1ms -- true   | must be from 50 ms
          run job --shared-by 0 -- true | --shared-by takes a whole number
          free job --url=URL            | --owner ID is missing.
          list --json=URL               | --json takes no value.
          list --help=URL               | --help takes no value.
          --wait 5s run job -- true     | no option --wait before the subcommand.
          check --url URL --url URL     | --url is given twice.
          check --url xURL              | Cannot use the URL
          """)
  void soDoTheRarerMistakes(String arguments, String message) throws Exception {
    aMistakeGives2AndRepeatsNoPassword(arguments, message);
  }

  @ParameterizedTest
  @CsvSource({
    ", No store is given",
    "' ', BATON_URL is empty",
    "' Memory:a', no other process can see"
  })
  void thereIsNoDefaultStoreAndNoneInMemory(String url, String message) throws Exception {
    environment.compute("BATON_URL", (name, old) -> url);

    assertFailure(baton("run", "job", "--", "echo", "ran"), 2, message);
  }

  @Test
  void aValueMayFollowAnEqualsSign() throws Exception {
    String url = environment.remove("BATON_URL");

    assertThat(baton("run", "--url=" + url, "job", "--wait=5s", "--", "echo", "ran"))
        .isEqualTo(success("ran\n"));
  }

  @Test
  void helpAndTheVersionNeedNoStore() throws Exception {
    environment.clear();

    assertThat(baton("run", "--help").out())
        .contains("--hold-at-most", "BATON_URL", "SIGKILL", "75");
    assertThat(baton("--version").out()).matches("baton \\d+\\.\\d+\\S+\n");
  }
}
