package io.github.batonlock.sim;

import static io.github.batonlock.sim.Fault.FALSE_LOSS;
import static io.github.batonlock.sim.Fault.TOKEN_FELL;
import static io.github.batonlock.sim.Fault.TOO_MANY_VALID_LEASES;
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

  /** A method for a place that releases its owner id but does not end. */
  private static final String RELEASE_AND_GO_ON =
      """
      void releaseAndGoOn() {
        guard.afterwards(() -> with.asks().callAsync(name(), () -> with.store().passOn(claim)));
      }
      """;

  @RegisterExtension final Log log = Log.discarded();
  @TempDir Path directory;

  @Test
  void rule1_anOwnerIdThatAThreadUsesAgainLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES, patch("OwnerIds.java").replace("time() + '/' + unique", "'/'"));
  }

  @Test
  void rule1_askingAgainUnderAReleasedIdLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Place.java")
            .replace("planNextRequest(null);", "planNextRequest(null); releaseAndGoOn();")
            .replace("private void wakeUp() {", RELEASE_AND_GO_ON + "private void wakeUp() {"));
  }

  @Test
  void rule2_stayingValidUntilTheReleaseIsAnsweredLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Holding.java")
            .replace("endAs(Reason.RELEASED);", "alarm.cancel();")
            .replace("private void endAs(", "void endAs(")
            .in("Releases.java")
            .replace(
                "if (wasHeld && gone) {",
                """
                if (wasHeld) holding.endAs(io.github.batonlock.LeaseLostException.Reason.RELEASED);
                if (wasHeld && gone) {
                """));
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
    assertShows(
        TOKEN_FELL,
        patch("Place.java")
            .replace("took >= asked / 2", "false")
            .replace("sentAt + took >= Terms.deadline(sentAt, asked)", "false")
            .replace("now < candidate.deadline()", "true"));
  }

  @Test
  void rule3_rescuingALateGrantByRenewingLetsATokenFall() throws Exception {
    assertShows(
        TOKEN_FELL,
        patch("Place.java")
            .replace(
                "boolean nowQueued =",
                """
                long now = with.scheduler().now();
                if (attempt.isGranted()
                    && now >= Terms.deadline(sentAt, asked)
                    && store.renew(claim, asked)) {
                  sentAt = now;
                }
                boolean nowQueued =
                """));
  }

  @Test
  void rule3_heedingALateRenewalMakesALostLeaseValidAgain() throws Exception {
    assertShows(
        VALID_AGAIN,
        patch("Holding.java")
            .replace(
                "return; // Too late to rescue",
                "if (releaseCalled || !stillOurs) return; end = null; // Too late to rescue"));
  }

  @Test
  void rule4_aRenewalThatAsksForMoreThanTheAcquireLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Terms.java")
            .replace(
                "Math.max(lease, atLeast - held)",
                "held == 0 ? lease : Math.max(lease, atLeast - held)"));
  }

  @Test
  void rule4_aRenewalThatEndsEarlierThanTheAcquireLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Terms.java")
            .replace(
                "Math.max(lease, atLeast - held)", "held == 0 ? Math.max(lease, atLeast) : lease"));
  }

  @Test
  void rule5_believingALateNotYoursReportsAFalseLoss() throws Exception {
    assertShows(
        FALSE_LOSS, patch("Releases.java").replace(" && scheduler.now() < provesLossUntil", ""));
  }

  @Test
  void countingAGrantWithoutItsStampLetsTwoLeasesBeValid() throws Exception {
    assertShows(TOO_MANY_VALID_LEASES, patch("Place.java").replace(" || echoedStamp != stamp", ""));
  }

  @Test
  void countingFromARenewalsAnswerLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Holding.java")
            .replace("Terms.deadline(request.sentAt,", "Terms.deadline(scheduler.now(),"));
  }

  @Test
  void leavingNoMarginForDriftLetsTwoLeasesBeValid() throws Exception {
    assertShows(TOO_MANY_VALID_LEASES, patch("Terms.java").replace(" - granted / 100", ""));
  }

  @Test
  void settingNoAlarmWhileARenewalIsOutTellsTheHolderTooLate() throws Exception {
    assertShows(Fault.LISTENER, patch("Holding.java").replace("alarm.set(deadline);", ""));
  }

  @Test
  void notLeavingTheQueueLeavesAPlaceBehind() throws Exception {
    assertShows(Fault.LEFT_OVER, patch("Place.java").replace("queued || inDoubt", "inDoubt"));
  }

  @Test
  void sleepingThroughAGrantIsSeen() throws Exception {
    assertShows(
        Fault.NO_PROGRESS, patch("Place.java").replace("if (hasGrant()) {", "if (false) {"));
  }

  @Test
  void aPlaceThatYieldsTwiceLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Line.java")
            .replace(
                "placeLimit.placeGranted();",
                """
                Waiter heir = heirOf(waiter);
                if (heir != null && heir.thread != null) {
                  dismiss(heir, new Waiter.Acquired(place.yieldLease(heir)));
                }
                """));
  }

  @Test
  void inheritingAPlaceThatWasReleasedLetsTwoLeasesBeValid() throws Exception {
    assertShows(
        TOO_MANY_VALID_LEASES,
        patch("Place.java")
            .replace("private void wakeUp() {", RELEASE_AND_GO_ON + "private void wakeUp() {")
            .in("Line.java")
            .replace("front.add(heir);", "front.add(heir); places.get(0).releaseAndGoOn();"));
  }

  @Test
  void servingAWaiterFromAPlaceOfAnotherDurationCutsItsMinimumShort() throws Exception {
    assertShows(
        Fault.MINIMUM_CUT_SHORT,
        patch("Line.java").replace(": pairing.oldestWanting(place.want);", ": front.get(0);"));
  }

  @Test
  void forgettingALeaseThatRacedWithACancellationKeepsTheLockForEver() throws Exception {
    assertShows(
        Fault.LEFT_OVER,
        patch("FutureWait.java").replace("releases.releaseUnwanted(holding);", ""));
  }

  @Test
  void keepingTheMinimumOfAGrantThatReachedNoCallerIsSeen() throws Exception {
    assertShows(
        Fault.LEFT_OVER,
        patch("Releases.java")
            .replace("return used ? holding", "return true ? holding")
            .replace("if (!used) {", "if (false) {"));
  }

  @Test
  void reportingBusyWithoutHearingFromTheStoreHidesAnOutage() throws Exception {
    assertShows(
        Fault.FALSE_BUSY, patch("Line.java").replace("heardAt >= waiter.startedAt", "true"));
  }

  @Test
  void servingTheNewestWaiterBreaksTheOrder() throws Exception {
    assertOverloadShows(
        Fault.OUT_OF_ORDER,
        patch("Line.java")
            .replace("pairing.oldestWanting(place.want);", "front.get(front.size() - 1);"));
  }

  @Test
  void givingUpTheOldestPlaceInsteadOfLeavingItToAnHeirStalls() throws Exception {
    assertOverloadShows(
        Fault.STALL,
        patch("Pairing.java")
            .replace("int i = places.size() - 1; i >= 0; i--", "int i = 0; i < places.size(); i++")
            .in("Line.java")
            .replace(
                "return backlog == null ? null : backlog.oldestWanting(waiter.want);",
                "return null;"));
  }

  @Test
  void leavingWithoutTakingTheGrantStalls() throws Exception {
    assertOverloadShows(
        Fault.STALL,
        patch("LastTry.java")
            .replace(
                "takeGrant(answered);",
                "takeGrant(answered); } else if (!waiter.isSingleTry()) { giveUp(new Waiter.Busy(null));")
            .in("StoreGateway.java")
            .replace("places.passOn(", "store.release("));
  }

  @Test
  void notSayingThatAGrantWasUnwantedStalls() throws Exception {
    assertOverloadShows(
        Fault.STALL, patch("StoreGateway.java").replace("places.passOn(", "store.release("));
  }

  @Test
  void pickingAFutureBeforeAThreadIsThereToCompleteItStalls() throws Exception {
    assertOverloadShows(
        Fault.STALL,
        patch("Line.java")
            .replace("waiter.thread == null && !mayComplete", "false")
            .replace("waiter.settle(", "waiter.finish("));
  }

  @Test
  void alwaysSeatingTheOldestWhenDurationsDifferStalls() throws Exception {
    assertOverloadShows(
        Fault.STALL,
        patch("Line.java").replace("placeLimit.nextGoesToNewest() ? waiting.newest() : ", ""));
  }

  @Test
  void alwaysSendingTheOldestAskStallsAcrossManyNames() throws Exception {
    assertOverloadShows(
        Fault.STALL, patch("ServerQueue.java").replace("newest ? waiting.last() : ", ""));
  }

  @Test
  void servingAWaiterFromAPlaceWithAnotherLimitLetsTooManyLeasesBeValid() throws Exception {
    assertMixedShows(
        TOO_MANY_VALID_LEASES,
        patch("Want.java")
            .replace(
                "int limit) {}",
                """
                int limit) {
                  public boolean equals(Object other) { return ((Want) other).duration == duration; }
                  public int hashCode() { return Long.hashCode(duration); }
                }
                """));
  }

  @Test
  void pollingWithoutTheLimitLetsTooManyLeasesBeValid() throws Exception {
    assertMixedShows(
        TOO_MANY_VALID_LEASES,
        patch("StoreGateway.java")
            .replace("lease, want.limit()));", "lease, Integer.MAX_VALUE));"));
  }

  @Test
  void passingOnAPlaceThatStandsInTheWayStarvesAReader() throws Exception {
    assertOverloadShows(
        Fault.STALL, patch("Line.java").replace("if (standsInTheWay(its))", "if (false)"));
  }

  @Test
  void takingAGroupsLocksInAnyOrderDeadlocks() throws Exception {
    assertOverloadShows(
        Fault.STALL,
        patch("Group.java")
            .replace(
                "this.members = members;",
                """
                this.members = new java.util.ArrayList<>(members);
                java.util.Collections.rotate(this.members, (int) with.scheduler().random(2));
                """));
  }

  @Test
  void aBlockingGroupThatFailsAndFreesNothingKeepsItsLocksForEver() throws Exception {
    assertMixedShows(
        Fault.LEFT_OVER,
        patch("BlockingGroupWait.java").replace("with.releases().discardAll(taken);", ""));
  }

  @Test
  void aCancelledGroupThatFreesNothingKeepsItsLocksForEver() throws Exception {
    assertMixedShows(
        Fault.LEFT_OVER,
        patch("FutureGroupWait.java")
            .replace(
                "freeAndEnd(leases, () -> future.completeExceptionally(failure));",
                "future.completeExceptionally(failure);"));
  }

  @Test
  void aGroupThatIgnoresALossWhileItWaitsIsHandedOutInPart() throws Exception {
    assertMixedShows(
        Fault.PARTIAL_GROUP,
        patch("BlockingGroupWait.java")
            .replace("holding.onLost(loss -> anyLost.complete(null));", "")
            .replace("group.stands(taken)", "true"));
  }

  @Test
  void standingAgainBeforeTheTaskHasEndedRunsTwoTasksAtOnce() throws Exception {
    assertMixedShows(
        Fault.TWO_TASKS_AT_ONCE,
        patch("Candidate.java")
            .replace(
                "self.setContextClassLoader(loader);",
                "term.holding.onLost(loss -> standAfterPause());"));
  }

  @Test
  void aLeaderThatIsNotInterruptedLeadsOnAfterALoss() throws Exception {
    assertMixedShows(
        Fault.LEADS_ON, patch("Candidate.java").replace("term.holding.interruptOnLoss(self);", ""));
  }

  @Test
  void aCloseThatDoesNotWaitForTheTaskLetsItLeadOn() throws Exception {
    assertMixedShows(
        Fault.LEADS_ON,
        patch("Candidate.java")
            .replace("await(term.taskEnded,", "await(CompletableFuture.completedFuture(0),"));
  }

  private PatchedEngine patch(String file) throws IOException {
    return new PatchedEngine(directory).in(file);
  }

  private static void assertShows(Fault fault, PatchedEngine engine) throws Exception {
    assertShows(Scenario.Kind.FAULTS, MOST_SEEDS, fault, engine);
  }

  private static void assertMixedShows(Fault fault, PatchedEngine engine) throws Exception {
    assertShows(Scenario.Kind.MIXED, MOST_SEEDS, fault, engine);
  }

  private static void assertOverloadShows(Fault fault, PatchedEngine engine) throws Exception {
    assertShows(Scenario.Kind.OVERLOAD, Overload.LOAD_COUNT, fault, engine);
  }

  private static void assertShows(Scenario.Kind kind, int seeds, Fault fault, PatchedEngine engine)
      throws Exception {
    Map.Entry<Integer, String> run =
        engine
            .firstRunWith(kind, fault, seeds)
            .orElseThrow(() -> new AssertionError("No run shows " + fault));

    assertThat(run.getValue()).contains("Seed " + run.getKey(), "!!! " + fault);
    assertThat(kind.run(run.getKey()).faults()).as("with the rule in place").isEmpty();
  }
}
