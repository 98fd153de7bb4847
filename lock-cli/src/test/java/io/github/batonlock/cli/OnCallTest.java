package io.github.batonlock.cli;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code list}, {@code who}, {@code free} and {@code check}. */
class OnCallTest extends CommandFixture {
  private static final String ODD_OWNER = "a\033[2J\n\u009b\u202e\"\\é";
  private static final String ODD_OWNER_SHOWN = "a\\u001b[2J\\u000a\\u009b\\u202e\"\\é";

  @Test
  void listShowsASpaceAtTheEndOfAName() throws Exception {
    redis.call("SET", "lock: a job ", "someone");

    assertThat(baton("list").out()).contains("\n\\u0020a job\\u0020  ");
  }

  @Test
  void listShowsEveryHolderOfTheNamesWithThePrefix() throws Exception {
    share("job");
    share("job");
    redis.call("SET", "lock:jé\u202eb", ODD_OWNER);
    redis.call("SET", "lock:other", "someone");

    Baton.Result result = baton("list", "j");

    assertThat(result.err()).isEmpty();
    List<String> lines = result.out().lines().toList();
    assertThat(lines).hasSize(4);
    assertThat(lines.get(0)).matches("NAME +LEFT +SINCE +QUEUED +OWNER");
    assertThat(lines.subList(1, 3))
        .allMatch(line -> line.matches("job +\\d+m\\d+s +\\S+Z +0 +baton/\\S+"));
    assertThat(lines.get(3).split(" +", -1))
        .containsExactly("jé\\u202eb", "forever", "-", "0", ODD_OWNER_SHOWN);
  }

  @Test
  void aListThatIsCutSaysSo() throws Exception {
    share("a");
    share("b");

    Baton.Result result = baton("list", "--limit", "1", "--json");

    assertThat(result.err()).contains("More locks are held", "--limit");
    assertThat(json(result).get("truncated").getAsBoolean()).isTrue();
    assertThat(json(result).getAsJsonArray("locks")).hasSize(1);
  }

  @Test
  void jsonGivesExactValuesAndTheQueuesLength() throws Exception {
    redis.call("SET", "lock:job", ODD_OWNER);
    var waiting = locks.lock("job").acquireAsync(Duration.ofHours(1));
    closing(() -> waiting.cancel(false));
    awaitProcesses("it is in the queue").until(() -> locks.lock("job").status().queued() == 1);

    Baton.Result result = baton("who", "job", "--json");

    assertThat(result.out()).matches("[ -~]+\n");
    assertThat(json(result).get("queued").getAsInt()).isOne();
    JsonObject holder = json(result).getAsJsonArray("holders").get(0).getAsJsonObject();
    assertThat(holder.get("owner").getAsString()).isEqualTo(ODD_OWNER);
    assertThat(holder.get("remainingMillis").isJsonNull()).isTrue();
  }

  @Test
  void freeTakesTheOwnerIdAsWhoShowsIt() throws Exception {
    redis.call("SET", "lock:job", ODD_OWNER);

    Baton.Result result =
        inShell("\"$@\" free job --owner \"$(\"$@\" who job | sed -n '2s/.* //p') \"");

    assertThat(result).isEqualTo(success("Freed 'job' from " + ODD_OWNER_SHOWN + "\n"));
    assertThat(holders()).isEmpty();
  }

  @Test
  void freeFailsIfAnotherHoldsTheLock() throws Exception {
    redis.call("SET", "lock:job", "successor");

    assertFailure(
        baton("free", "job", "--owner", "predecessor"), 1, "Nothing was freed", "successor");
    assertThat(holders()).hasSize(1);
  }

  @Test
  @Tag("long")
  void aFreeLockIsAnAnswerToWhoAndAFailureOfFree() throws Exception {
    assertThat(baton("who", "job")).isEqualTo(success("Lock 'job' is free.\n"));
    assertFailure(baton("free", "job", "--owner", "anyone"), 1, "is not held");
  }

  @Test
  @Tag("long")
  void checkFindsNothingWrongWithASoundRedis() throws Exception {
    Baton.Result result = baton("check");

    assertThat(result.status()).isZero();
    assertThat(result.out())
        .containsPattern("Round trip: +\\d+\\.\\d ms")
        .containsPattern("Listing: +permitted\n")
        .contains("no warnings");
    assertThat(locks.held("", 1)).isEmpty();
  }

  @Test
  void checkReportsEvictionAndMissingRights() throws Exception {
    redis.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    redis.call("ACL", "SETUSER", "app", "on", ">s3cret", "~*", "resetchannels", "+@all", "-scan");

    Baton.Result result =
        baton("--url", "redis://app:s3cret@" + redis.address() + "?" + PATIENT, "check");

    assertThat(result.status()).isZero();
    assertThat(result.out())
        .contains("maxmemory-policy allkeys-lru", "Cannot subscribe")
        .containsPattern("Options: +prefix=lock: ")
        .containsPattern("(?i)Listing: +failed.*scan");
    assertThat(result.out() + result.err()).doesNotContain("s3cret");
  }

  private void share(String name) {
    closing(locks.lock(name).shared().withLease(Duration.ofMinutes(30)).tryAcquire().orElseThrow());
  }

  private static JsonObject json(Baton.Result result) {
    return new GsonBuilder()
        .setStrictness(Strictness.STRICT)
        .create()
        .fromJson(result.out(), JsonObject.class);
  }
}
