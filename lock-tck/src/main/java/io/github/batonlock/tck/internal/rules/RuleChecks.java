package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.RuleRun;
import java.util.function.Consumer;

/** Says which method checks each rule. This is the only way into the package. */
public final class RuleChecks {
  private RuleChecks() {}

  /** Returns if the provider keeps the run's rule, and otherwise throws a {@code Finding}. */
  public static void check(RuleRun run) {
    checkOf(run.rule).accept(run);
  }

  private static Consumer<RuleRun> checkOf(Rule rule) {
    return switch (rule) {
      case S1 -> SafetyRules::oneHolder;
      case S2 -> SafetyRules::onlyTheOwnerReleases;
      case S3 -> SafetyRules::onlyTheOwnerRenews;
      case S4 -> SafetyRules::noRevival;
      case S5 -> SafetyRules::wholeLease;
      case S6 -> SafetyRules::refusalChangesNothing;
      case S7 -> SafetyRules::risingTokens;
      case S8 -> SafetyRules::exactNames;
      case S9 -> SafetyRules::closingFreesNothing;
      case S10 -> SafetyRules::earlierExpiryIsHarmless;
      case P1 -> ProgressRules::freeNameIsGranted;
      case P2 -> ProgressRules::releaseFreesAtOnce;
      case P3 -> ProgressRules::lapses;
      case P4 -> ProgressRules::renewalSetsTheEnd;
      case P5 -> ProgressRules::repeatedAcquire;
      case M1 -> ModelRules::randomSequences;
      case M2 -> ModelRules::concurrentHistories;
      case N1 -> NetworkRules::acquireIsOneStep;
      case N2 -> NetworkRules::releaseAndRenewAreOneStep;
      case N3 -> NetworkRules::unreachableThrows;
      case N4 -> NetworkRules::silenceEnds;
      case N5 -> NetworkRules::recovers;
      case N6 -> NetworkRules::lostReply;
      case L1 -> EngineRules::discovery;
      case L2 -> EngineRules::guardedWork;
      case L3 -> EngineRules::watchdog;
      case L4 -> EngineRules::lossIsTold;
      case L5 -> EngineRules::abandonedWait;
      case Q1 -> QueueRules::inOrder;
      case Q2 -> QueueRules::absentWaiters;
      case Q3 -> QueueRules::announcements;
      case I1 -> AbilityRules::inspection;
      case I2 -> ListingRules::listing;
      case B1 -> AbilityRules::batchRenewal;
      case H1 -> SharingRules::limits;
      case H2 -> SharingRules::ownExpiry;
      case H3 -> SharingRules::onlyItsOwnHolder;
      case H4 -> SharingRules::tokensAndRepeats;
      case H5 -> ModelRules::mixedLimits;
      case H6 -> SharedNetworkRules::faults;
      case H7 -> EngineRules::readers;
      case H8 -> AbilityRules::sharedInspection;
      case H9 -> AbilityRules::sharedBatchRenewal;
      case H10 -> SharedQueueRules::inOrder;
    };
  }
}
