package io.github.batonlock.chaos;

import static io.github.batonlock.chaos.Check.COUNTER;
import static io.github.batonlock.chaos.Check.EXCLUSION;
import static io.github.batonlock.chaos.Check.NO_KEY;
import static io.github.batonlock.chaos.Check.NO_THREAD;
import static io.github.batonlock.chaos.Check.ON_TIME;
import static io.github.batonlock.chaos.Check.RESUMES;
import static io.github.batonlock.chaos.Check.SHARING;
import static io.github.batonlock.chaos.Check.TOLD;
import static io.github.batonlock.chaos.Check.TRUE_LOSS;
import static io.github.batonlock.chaos.Check.WHOLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Small histories, with a lease of 1,000 ms. A time such as {@code 5ms} is put into nanoseconds.
 */
class CheckerTest {
  /** A sound run, to which each test adds events of the first ten seconds. */
  private static final String SOUND =
      """
      0 lock A 1000ms 1 1
      0 started p
      0 started q
      10000ms calm 10500ms p
      10100ms acquired last p A 99 10000ms 1
      10150ms write A 99 1 accepted
      10400ms valid last
      10400ms releasing last
      10401ms released last kept yes
      11000ms closed p
      11000ms closed q
      11000ms key lock:~{7}fence 2592000000
      11000ms end
      """;

  /** Valid from 100 to 600 ms; how it ends is up to the test. */
  private static final String FIRST =
      """
      100ms acquired first p A 1 90ms 1
      600ms valid first
      """;

  /** Valid from 500 to 550 ms, so inside the first. */
  private static final String SECOND =
      """
      500ms acquired second q A 2 490ms 1
      550ms valid second
      550ms releasing second
      551ms released second kept yes
      """;

  private static final String FIRST_IS_TOLD =
      """
      610ms told first NOT_RENEWED
      620ms releasing first
      621ms released first lost none
      """;

  private static final String CRASH = "300ms loss 310ms crash one-master A\n";

  private static final int ANY = Integer.MAX_VALUE;

  /** Makes the lock one for readers and writers, and has two readers share it after 9 s. */
  private static final String SHARED =
      "0 lock A 1000ms 1 " + ANY + "\n" + shared(90, 9000, 9200, ANY) + shared(91, 9100, 9300, ANY);

  /** Both are valid from 200 to 600 ms, and leave no room. */
  private static final String FULL = SHARED + shared(1, 100, 600, 2) + shared(2, 200, 600, 3);

  @Test
  void leasesThatFollowOneAnotherPass() {
    assertThat(failed(lease("one", 1, 100, 200), lease("two", 2, 201, 300))).isEmpty();
  }

  @Test
  void anOverlapWithNoLossOfDataFails() {
    assertThat(failed(FIRST, SECOND, FIRST_IS_TOLD)).containsExactly(EXCLUSION);
  }

  @Test
  void anOverlapIsFoundBehindLeasesThatDoNotOverlap() {
    String others = lease("late", 2, 3000, 3001) + lease("inside", 3, 500, 501);
    assertThat(check(FIRST, FIRST_IS_TOLD, others).violations.get(EXCLUSION))
        .anyMatch(how -> how.matches(".*token 1 was valid.*token 3 began"));
  }

  @Test
  void aTokenThatFallsFails() {
    assertThat(failed(lease("one", 2, 100, 200), lease("two", 1, 300, 400))).contains(EXCLUSION);
  }

  @Test
  void aLossOfDataExcusesTheOverlapThatItCausedAndCountsIt() {
    Verdict verdict = check(FIRST, SECOND, FIRST_IS_TOLD, CRASH);
    assertThat(verdict.violations).isEmpty();
    assertThat(verdict.overlaps).isEqualTo(Map.of("crash", 1));
    assertThat(verdict.longestOverlap).isEqualTo(50_000_000);
    assertThat(verdict.displacedAndTold).isEqualTo(1);
    assertThat(verdict.exposed).isEqualTo(1);
  }

  @Test
  void aLossOfDataExcusesNothingOnAnotherMasterOrBeforeItOrAskedForAfterIt() {
    for (String loss :
        Set.of(
            "300ms loss 310ms crash one-master B,C\n",
            "501ms loss 510ms crash one-master A\n",
            "10ms loss 89ms crash one-master A\n",
            "10ms loss 89ms failover two-masters A\n",
            "300ms fault failover A 0\n")) {
      assertThat(failed(FIRST, SECOND, FIRST_IS_TOLD, loss)).as(loss).containsExactly(EXCLUSION);
    }
  }

  @Test
  void aLostLockMayNotStayValidBeyondOneLeaseAfterTheLoss() {
    String told =
        "1400ms told first GONE\n1400ms releasing first\n1401ms released first lost none\n";
    assertThat(failed(FIRST, "1310ms valid first\n", told, SECOND, CRASH)).isEmpty();
    assertThat(failed(FIRST, "1311ms valid first\n", told, SECOND, CRASH))
        .containsExactly(EXCLUSION);
  }

  @Test
  void withTwoMastersTheLaterLeaseMayBeTheDoomedOne() {
    String longFirst = lease("first", 1, 100, 5000);
    assertThat(failed(longFirst, SECOND, "50ms loss 560ms failover two-masters A\n")).isEmpty();
    assertThat(failed(longFirst, SECOND, "50ms loss 560ms crash one-master A\n"))
        .containsExactly(EXCLUSION, TOLD);
    assertThat(failed(longFirst, SECOND, "50ms loss 540ms failover two-masters A\n"))
        .containsExactly(TOLD);
  }

  @Test
  void readersMayOverlapAndReachTheirCallersInAnyOrder() {
    Verdict verdict = check(SHARED, shared(2, 100, 600, ANY), shared(1, 200, 500, ANY));
    assertThat(verdict.violations).isEmpty();
    assertThat(verdict.sharedGrants).isEqualTo(2);
  }

  @Test
  void aWriterBesideAReaderFailsWhicheverCameFirst() {
    assertThat(failed(SHARED, FIRST, FIRST_IS_TOLD, shared(2, 500, 550, ANY)))
        .containsExactly(EXCLUSION);
    assertThat(failed(SHARED, shared(1, 100, 600, ANY), SECOND)).containsExactly(EXCLUSION, TOLD);
  }

  @Test
  void aReadersTokenMustBeAboveThatOfAnEarlierWriterAndUnlikeAnotherReaders() {
    assertThat(failed(SHARED, lease("one", 2, 100, 200), shared(1, 300, 400, ANY)))
        .contains(EXCLUSION);
    assertThat(failed(SHARED, lease("one", 1, 100, 400, ANY), lease("two", 1, 200, 300, ANY)))
        .containsExactly(COUNTER);
  }

  @Test
  void theLowestLimitCountsBeItAHoldersOrTheNewcomers() {
    assertThat(failed(FULL, shared(3, 599, 700, ANY))).containsExactly(SHARING);
    assertThat(failed(FULL, shared(3, 600, 700, ANY))).isEmpty();

    String two = SHARED + shared(1, 100, 600, 3) + shared(2, 200, 600, ANY);
    assertThat(failed(two, shared(3, 300, 400, 2))).containsExactly(SHARING);
    assertThat(failed(two, shared(3, 300, 400, 3))).isEmpty();
  }

  @Test
  void leasesThatOverlapInAChainAreNotAllValidAtOnce() {
    String chain = shared(1, 100, 300, 2) + shared(2, 200, 500, 2) + shared(3, 400, 600, 2);
    assertThat(failed(SHARED, chain)).isEmpty();
  }

  @Test
  void aSharedLeaseThatWasNeverSeenValidTakesNoRoom() {
    assertThat(failed(FULL, "300ms acquired late q A 3 290ms 2\n")).isEmpty();
  }

  @Test
  void aLossOfDataExcusesOnlyTheSharedLeasesThatItMayHaveTaken() {
    String twoMore = shared(3, 400, 700, 2) + shared(4, 410, 700, 2);
    Verdict verdict = check(FULL, CRASH, twoMore);
    assertThat(verdict.violations).isEmpty();
    assertThat(verdict.excusedExcess).isEqualTo(2);

    assertThat(failed(FULL, CRASH, twoMore, shared(5, 420, 700, 2))).containsExactly(SHARING);
    assertThat(failed(FULL, CRASH, shared(3, 299, 700, 2))).containsExactly(SHARING);
  }

  @Test
  void aSharedLeaseThatOutlivesALossByMoreThanALeaseWasNotLostUnlessThereWereTwoMasters() {
    String three = shared(1, 100, 1311, 2) + shared(2, 200, 1311, 2) + shared(3, 305, 400, 2);
    assertThat(failed(SHARED, three, CRASH)).containsExactly(SHARING);
    assertThat(failed(SHARED, three, CRASH.replace("one-master", "two-masters"))).isEmpty();
  }

  @Test
  void aLockThatCanBeSharedMustBeAndOneWithoutWritersNeedsNoWrite() {
    assertThat(failed("0 lock A 1000ms 1 2\n")).containsExactly(WHOLE);

    String onlyShared =
        SOUND.replaceAll(".* write .*\n", "") + SHARED.replace("ms 1 " + ANY, "ms 2 3");
    assertThat(Checker.check(history(onlyShared)).violations).isEmpty();
  }

  @Test
  void aLockReportedGoneNeedsALossOfData() {
    String gone = FIRST + FIRST_IS_TOLD.replace("NOT_RENEWED", "GONE");
    assertThat(failed(gone)).containsExactly(TRUE_LOSS);
    assertThat(failed(gone, "700ms loss 710ms crash one-master A\n")).containsExactly(TRUE_LOSS);
    assertThat(failed(gone, CRASH)).isEmpty();
  }

  @Test
  void aDisplacedHolderThatRedisAnsweredMustBeTold() {
    assertThat(failed(FIRST, SECOND, CRASH, firstReleases("kept yes"))).containsExactly(TOLD);
    String soon = "100ms acquired first p A 1 90ms 1\n520ms releasing first\n";
    assertThat(failed(soon, "521ms released first kept no\n", SECOND, CRASH)).containsExactly(TOLD);
  }

  @Test
  void aHolderWhoseReleaseGotNoAnswerAfterALossOfDataIsCountedApart() {
    Verdict verdict = check(FIRST, SECOND, CRASH, firstReleases("kept none"));
    assertThat(verdict.violations).isEmpty();
    assertThat(verdict.leftUnanswered).isEqualTo(1);
  }

  @Test
  void aHolderThatWasFrozenPastItsLeaseMustBeToldEvenIfRedisIsSilent() {
    String frozen = "100ms acquired first p A 1 90ms 1\n110ms valid first\n";
    assertThat(failed(frozen, SECOND, firstReleases("kept none"))).containsExactly(TOLD);
  }

  @Test
  void aKilledHolderNeedNotBeTold() {
    Verdict verdict = check(FIRST, SECOND, CRASH, "700ms killed p\n");
    assertThat(verdict.violations).isEmpty();
    assertThat(verdict.displacedAndKilled).isEqualTo(1);
  }

  @Test
  void theListenerAndTheReleaseMustAgreeOnALoss() {
    assertThat(failed(FIRST, firstReleases("lost none"))).containsExactly(TOLD);
    assertThat(failed(FIRST, "610ms told first NOT_RENEWED\n", firstReleases("kept yes")))
        .containsExactly(TOLD);
  }

  @Test
  void anAcceptedWriteMustAddOneAndARefusedOneDoesNotCount() {
    assertThat(failed("10200ms write A 99 1 accepted\n")).containsExactly(COUNTER);
    assertThat(failed("10200ms write A 98 1 refused\n10300ms write A 99 2 accepted\n")).isEmpty();
  }

  @Test
  void aTokenGivenTwiceFailsWhateverRedisLost() {
    assertThat(failed(lease("one", 1, 100, 200), lease("two", 1, 400, 500), CRASH))
        .containsExactly(COUNTER);
  }

  @Test
  void aLockMayBeIdleInACalmForALeaseAndARequestAndNoLonger() {
    String calm = "1000ms calm 4000ms p\n";
    assertThat(failed(calm, lease("one", 1, 3000, 3100))).isEmpty();
    assertThat(failed(calm, lease("one", 1, 3001, 3100))).containsExactly(RESUMES);
    assertThat(failed(calm, lease("one", 1, 900, 1999))).containsExactly(RESUMES);
  }

  @Test
  void someGroupMustGetItsLocksWithinTheTimeOfTwo() {
    String groups =
        "0 grouped A\n0 grouped B\n0 lock B 1000ms 1 1\n9ms write B 1 1 accepted\n1000ms calm 6000ms p\n";
    assertThat(failed(groups, lease("one", 1, 5000, 5100))).isEmpty();
    assertThat(failed(groups, lease("one", 1, 5001, 5100))).containsExactly(RESUMES);
  }

  @Test
  void aCrowdMustGetTwentyTurnsEarlyInACalm() {
    assertThat(failedAsACrowd(20, 3100)).isEmpty();
    assertThat(failedAsACrowd(20, 3101)).containsExactly(RESUMES);
    assertThat(failedAsACrowd(19, 3100)).containsExactly(RESUMES);
  }

  @Test
  void aKindOfCallThatNeverGetsALockFails() {
    assertThat(failed("900ms gave-up thread\n".repeat(100))).isEmpty();
    assertThat(failed("900ms gave-up future\n".repeat(100))).containsExactly(WHOLE);
  }

  @Test
  void aLateCallFails() {
    assertThat(failed("900ms late p future on A\n")).containsExactly(ON_TIME);
  }

  @Test
  void noFailoverExcusesAnOverlapOfLeasesThatTheReplicaConfirmed() {
    assertThat(failed(FIRST, SECOND, FIRST_IS_TOLD, CRASH)).isEmpty();
    assertThat(failed(FIRST, SECOND, FIRST_IS_TOLD, CRASH, "0 replicated\n"))
        .containsExactly(EXCLUSION);
  }

  @Test
  void everyWorkerMustGetALockInACalm() {
    assertThat(failed("1000ms calm 2000ms p,q\n", lease("one", 1, 1100, 1900)))
        .containsExactly(RESUMES);
  }

  @Test
  void onlyAFencingCounterWithAnExpiryMayBeLeft() {
    assertThat(failed("11000ms key lock:A 500\n")).containsExactly(NO_KEY);
    assertThat(failed("11000ms key lock:~{7}queue1:A 500\n")).containsExactly(NO_KEY);
    assertThat(failed("11000ms key lock:~{8}fence -1\n")).containsExactly(NO_KEY);
  }

  @Test
  void aThreadThatIsLeftFails() {
    assertThat(check("11000ms thread p baton-timer\n").violations)
        .hasToString("{" + NO_THREAD + "=[p baton-timer is left]}");
  }

  @Test
  void aRunThatDidNotReallyHappenFails() {
    assertThat(failed("5ms error p work-1 java.lang.NullPointerException\n"))
        .containsExactly(WHOLE);
    for (String event : Set.of("end", "closed q", "calm", "write")) {
      String without = SOUND.replaceAll("\\d+ms " + event + ".*\n", "");
      assertThat(Checker.check(history(without)).violations).as(event).containsOnlyKeys(WHOLE);
    }
  }

  @Test
  void aLastLineCutShortByAKillIsLeftOutAndAnyOtherBadLineIsRefused() {
    assertThat(failed("11001ms err")).isEmpty();
    assertThatThrownBy(() -> check("1 valid nobody\n")).hasMessageContaining("1 valid nobody");
  }

  /** A calm from 1 s, in which the turns after the first are 100 ms apart. */
  private static Set<Check> failedAsACrowd(int turns, long second) {
    String withoutItsCalm = SOUND.replace("10000ms calm 10500ms p", "1000ms calm 5500ms p");
    StringBuilder events =
        new StringBuilder(withoutItsCalm + "0 crowded A\n" + lease("t1", 1, 1000, 3000));
    for (int turn = 2; turn <= turns; turn++) {
      long from = second + 100L * (turn - 1);
      events.append(lease("t" + turn, turn, from, from + 50));
    }
    return Checker.check(history(events.toString())).violations.keySet();
  }

  private static String lease(String id, long token, long from, long until) {
    return lease(id, token, from, until, 1);
  }

  private static String shared(long token, long from, long until, int limit) {
    return lease("shared" + token, token, from, until, limit);
  }

  private static String lease(String id, long token, long from, long until, int limit) {
    return """
        %3$dms acquired %1$s p A %2$d %3$dms %5$d
        %4$dms valid %1$s
        %4$dms releasing %1$s
        %4$dms released %1$s kept yes
        """
        .formatted(id, token, from, until, limit);
  }

  private static String firstReleases(String outcome) {
    return "620ms releasing first\n621ms released first " + outcome + "\n";
  }

  private static Set<Check> failed(String... events) {
    return check(events).violations.keySet();
  }

  private static Verdict check(String... events) {
    return Checker.check(history(SOUND + String.join("", events)));
  }

  private static History history(String text) {
    return new History().add(text.replaceAll("(?<=\\d)ms", "000000"));
  }
}
