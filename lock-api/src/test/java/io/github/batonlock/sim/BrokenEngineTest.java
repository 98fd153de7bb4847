package io.github.batonlock.sim;

import static io.github.batonlock.sim.Fault.FALSE_LOSS;
import static io.github.batonlock.sim.Fault.TOKEN_FELL;
import static io.github.batonlock.sim.Fault.TWO_VALID_LEASES;
import static io.github.batonlock.sim.Fault.VALID_AGAIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Takes each safety rule out of the engine, and shows that the simulation sees the harm which the
 * rule prevents.
 */
@Tag("long")
class BrokenEngineTest {
  /** The rarest of these faults shows in about one run of 300. */
  private static final int MOST_SEEDS = 5000;

  @RegisterExtension final Log log = Log.discarded();
  @TempDir Path directory;

  @Test
  void rule1_anOwnerIdThatAThreadUsesAgainLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("OwnerIds.java")
            .replace("+ time() +", "+ \"time\" +")
            .replace("count.incrementAndGet()", "0"));
  }

  @Test
  void rule1_askingAgainUnderAReleasedIdLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Acquisition.java")
            .replace("unsettled = true;", "engine.releases.abandon(claim, () -> {});"));
  }

  @Test
  void rule2_stayingValidUntilTheReleaseIsAnsweredLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Holding.java")
            .replace("endAs(Reason.RELEASED);", "alarm.cancel();")
            .replace("  releaseHeld();", "releaseHeld(); endAs(Reason.RELEASED);"));
  }

  @Test
  void rule2_heedingARenewalAnswerAfterTheReleaseReportsAFalseLoss() throws Exception {
    assertShows(
        FALSE_LOSS,
        patch("Holding.java")
            .replace(
                "return; // Too late to rescue",
                "if (isLost() || stillOurs) return; // Too late to rescue"));
  }

  @Test
  void rule3_acceptingALateGrantLetsATokenFall() throws Exception {
    assertShows(TOKEN_FELL, patch("Acquisition.java").replace("now >= grant.deadline()", "false"));
  }

  @Test
  void rule3_rescuingALateGrantByRenewingLetsATokenFall() throws Exception {
    assertShows(
        TOKEN_FELL,
        patch("Acquisition.java")
            .replace(
                "if (now >= grant.deadline()) {",
                """
                if (now >= grant.deadline()
                    && engine.store.renew(claim.name(), claim.owner(), Duration.ofNanos(asked))) {
                  return accept(new Grant(grant.fencingToken(), now, asked));
                }
                if (now >= grant.deadline()) {
                """));
  }

  @Test
  void rule3_heedingALateRenewalMakesALostLeaseValidAgain() throws Exception {
    assertShows(
        VALID_AGAIN,
        patch("Holding.java")
            .replace(
                "return; // Too late to rescue",
                """
                if (releaseCalled || !stillOurs) return;
                end = null;
                engine.began(this); // Too late to rescue\
                """));
  }

  @Test
  void rule4_aRenewalThatAsksForMoreThanTheAcquireLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Terms.java")
            .replace(
                "Math.max(lease, atLeast - held)",
                "held == 0 ? lease : Math.max(lease, atLeast - held)"));
  }

  @Test
  void rule4_aRenewalThatEndsEarlierThanTheAcquireLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Terms.java")
            .replace(
                "Math.max(lease, atLeast - held)", "held == 0 ? Math.max(lease, atLeast) : lease"));
  }

  @Test
  void rule5_believingALateNotYoursReportsAFalseLoss() throws Exception {
    assertShows(
        FALSE_LOSS,
        patch("Releases.java").replace(" && engine.scheduler.now() < provesLossUntil", ""));
  }

  @Test
  void countingAGrantWithoutItsStampLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Acquisition.java")
            .replace("echoedStamp == stamp", "true")
            .replace("new HandOver(echoedStamp,", "new HandOver(stamp,"));
  }

  @Test
  void countingFromARenewalsAnswerLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TWO_VALID_LEASES,
        patch("Holding.java")
            .replace("Terms.deadline(request.sentAt,", "Terms.deadline(engine.scheduler.now(),"));
  }

  @Test
  void leavingNoMarginForDriftLetsTwoLeasesBeValid() throws Exception {
    assertShows(TWO_VALID_LEASES, patch("Terms.java").replace(" - granted / 100", ""));
  }

  @Test
  void settingNoAlarmWhileARenewalIsOutTellsTheHolderTooLate() throws Exception {
    assertShows(Fault.LISTENER, patch("Holding.java").replace("alarm.set(deadline);", ""));
  }

  @Test
  void notLeavingTheQueueLeavesAPlaceBehind() throws Exception {
    assertShows(Fault.LEFT_OVER, patch("Acquisition.java").replace("unsettled |= queued;", ""));
  }

  @Test
  void sleepingThroughAGrantIsSeen() throws Exception {
    assertShows(Fault.NO_PROGRESS, patch("Acquisition.java").replace("woken = true;", ""));
  }

  private PatchedEngine patch(String file) throws IOException {
    return new PatchedEngine(directory, file);
  }

  private static void assertShows(Fault fault, PatchedEngine engine) throws Exception {
    Map.Entry<Integer, String> run =
        engine
            .firstRunWith(fault, MOST_SEEDS)
            .orElseThrow(() -> new AssertionError("No run shows " + fault));

    assertThat(run.getValue()).contains("Seed " + run.getKey(), "!!! " + fault);
    assertThat(Simulation.run(run.getKey()).faults()).as("with the rule in place").isEmpty();
  }
}
