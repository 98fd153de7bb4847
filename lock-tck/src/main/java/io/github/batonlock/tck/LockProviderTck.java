package io.github.batonlock.tck;

import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.internal.runner.Seeds;
import io.github.batonlock.tck.internal.runner.Verdict;
import java.time.Duration;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.PropagationMode;
import org.jspecify.annotations.Nullable;

/**
 * The rules that every lock provider keeps, as jqwik properties. Extend it and give it a URL:
 *
 * <pre>{@code
 * class MyProviderTest extends LockProviderTck {
 *   protected String url() { return "mystore://localhost:5432/locks"; }
 * }
 * }</pre>
 *
 * <p>The provider is found by {@link java.util.ServiceLoader}, unless you override {@link
 * #openStoreUnderTest}. The kit uses names of its own, which contain {@code baton-tck-}, and leaves
 * all others alone. A rule that does not apply to the store is reported as aborted, with the
 * reason. So is one whose check runs into the fault of another rule, which then fails.
 *
 * <p>Each property has one try, in which the kit plays many scenarios side by side, because most of
 * them wait for a clock. For the same reason it checks a second rule in the background. jqwik
 * generates the random scenarios from the property's seed, and shrinks a sequence that fails. A
 * failure's report ends with the seed. Set the system property {@code baton.tck.seed} to it to play
 * the same scenarios again.
 *
 * <p>Start a server in a static initializer or a {@code @BeforeContainer} method: Jupiter's
 * callbacks do not run for properties.
 */
@AddLifecycleHook(value = KitHook.class, propagateTo = PropagationMode.ALL_DESCENDANTS)
@PropertyDefaults(
    tries = 1,
    shrinking = ShrinkingMode.OFF,
    edgeCases = EdgeCasesMode.NONE,
    afterFailure = AfterFailureMode.PREVIOUS_SEED)
public abstract class LockProviderTck {

  /** False if another framework calls the properties as plain methods. */
  boolean runsInJqwik;

  private boolean checkedARule;
  private @Nullable String skipped;

  /** For subclasses. */
  protected LockProviderTck() {}

  /**
   * The store to test. Stores that are opened on it must share their locks. The N rules need it to
   * have one host and port.
   */
  protected abstract String url();

  /**
   * Opens a new store on the URL. By default the provider does. Override this for a store that is
   * made from a {@code DataSource} or a client.
   *
   * <p>Connect to the URL that is given, and not to {@link #url}: for the N rules it names a proxy.
   * The kit calls this hundreds of times, from several threads, and closes each store. So closing
   * the store must also close a pool or client that was made for it.
   *
   * <p>With an override, L1 does not apply. And S7 cannot load the store's classes a second time,
   * so it does not notice tokens that come from a static field.
   */
  protected LockStore openStoreUnderTest(String url) {
    return new ProviderUnderTest(url(), providerName(), expirySlack(), callTimeout()).open(url);
  }

  /** Picks among several providers for the URL. By default there must be only one. */
  protected @Nullable String providerName() {
    return null;
  }

  /**
   * How late a lock may lapse: 1 s by default, which suits a store that counts whole seconds. Less
   * makes the checks stricter and quicker.
   */
  protected Duration expirySlack() {
    return ProviderUnderTest.DEFAULT_SLACK;
  }

  /**
   * When the store gives up on a call: 5 s by default. A call that takes twice this and 2 s more
   * has hung, and fails its rule.
   */
  protected Duration callTimeout() {
    return ProviderUnderTest.DEFAULT_TIMEOUT;
  }

  /** At most one owner holds a name at a time, across threads and clients. */
  @Property
  public void S1_atMostOneOwnerHoldsAName(@ForAll long seed) throws InterruptedException {
    check(Rule.S1, seed);
  }

  /** Only the owner releases. Any other release returns false and changes nothing. */
  @Property
  public void S2_onlyTheOwnerReleases(@ForAll long seed) throws InterruptedException {
    check(Rule.S2, seed);
  }

  /** Only the owner renews. Any other renewal returns false and changes nothing. */
  @Property
  public void S3_onlyTheOwnerRenews(@ForAll long seed) throws InterruptedException {
    check(Rule.S3, seed);
  }

  /** A renewal never revives a lock that lapsed or was released. */
  @Property
  public void S4_aRenewalNeverRevivesALock(@ForAll long seed) throws InterruptedException {
    check(Rule.S4, seed);
  }

  /**
   * A lock lasts its whole lease, whatever the lease's length and however many other names are
   * held.
   */
  @Property
  public void S5_aLockLastsItsWholeLease(@ForAll long seed) throws InterruptedException {
    check(Rule.S5, seed);
  }

  /** A refused acquire changes nothing, the holder's expiry included. */
  @Property
  public void S6_aRefusedAcquireChangesNothing(@ForAll long seed) throws InterruptedException {
    check(Rule.S6, seed);
  }

  /**
   * For one name, each holder's fencing token is above every earlier holder's: after release, after
   * expiry, across clients.
   */
  @Property
  public void S7_fencingTokensRise(@ForAll long seed) throws InterruptedException {
    check(Rule.S7, seed);
  }

  /**
   * Names are compared exactly and are independent: case, spaces, braces, any script, the longest
   * allowed.
   */
  @Property
  public void S8_namesAreComparedExactly(@ForAll long seed) throws InterruptedException {
    check(Rule.S8, seed);
  }

  /** Closing a store frees no lock. */
  @Property
  public void S9_closingAStoreFreesNoLock(@ForAll long seed) throws InterruptedException {
    check(Rule.S9, seed);
  }

  /** An earlier holder's expiry never ends a later holder's lock. */
  @Property
  public void S10_anEarlierExpiryNeverEndsALaterLock(@ForAll long seed)
      throws InterruptedException {
    check(Rule.S10, seed);
  }

  /**
   * A free name is granted. Of several racing owners exactly one gets it, and the others are told
   * busy.
   */
  @Property
  public void P1_aFreeNameIsGrantedToExactlyOne(@ForAll long seed) throws InterruptedException {
    check(Rule.P1, seed);
  }

  /** A released name is free at once, and the release returns true. */
  @Property
  public void P2_aReleasedNameIsFreeAtOnce(@ForAll long seed) throws InterruptedException {
    check(Rule.P2, seed);
  }

  /** A lock that is not renewed lapses when its lease ends. */
  @Property
  public void P3_aLockLapsesWhenItsLeaseEnds(@ForAll long seed) throws InterruptedException {
    check(Rule.P3, seed);
  }

  /** A renewal makes the lock end one given lease from now, be that later or sooner than before. */
  @Property
  public void P4_aRenewalEndsTheLockOneLeaseFromNow(@ForAll long seed) throws InterruptedException {
    check(Rule.P4, seed);
  }

  /**
   * An acquire repeated by the holder is granted with a token no lower, restarts the lease, and
   * still needs just one release.
   */
  @Property
  public void P5_aRepeatedAcquireRestartsTheLease(@ForAll long seed) throws InterruptedException {
    check(Rule.P5, seed);
  }

  /**
   * Random sequences of operations over several clients get the answers that the S and P rules
   * allow.
   */
  @Property
  public void M1_randomSequencesMatchTheModel(@ForAll long seed) throws InterruptedException {
    check(Rule.M1, seed);
  }

  /**
   * Concurrent histories are linearizable: every call is answered, as if they had run one at a
   * time.
   */
  @Property
  public void M2_concurrentHistoriesAreLinearizable(@ForAll long seed) throws InterruptedException {
    check(Rule.M2, seed);
  }

  /** Acquiring is one step: cut anywhere, it leaves no lock that fails to lapse. */
  @Property
  public void N1_acquiringIsOneStep(@ForAll long seed) throws InterruptedException {
    check(Rule.N1, seed);
  }

  /**
   * Releasing and renewing are one step each: stalled anywhere until the next holder is in, they
   * leave that holder alone.
   */
  @Property
  public void N2_releasingAndRenewingAreOneStep(@ForAll long seed) throws InterruptedException {
    check(Rule.N2, seed);
  }

  /**
   * A store that cannot be reached throws {@code StoreUnavailableException}. It never answers busy,
   * granted, true or false.
   */
  @Property
  public void N3_anUnreachableStoreThrows(@ForAll long seed) throws InterruptedException {
    check(Rule.N3, seed);
  }

  /** On a silent network every call ends in bounded time. */
  @Property
  public void N4_everyCallEndsOnASilentNetwork(@ForAll long seed) throws InterruptedException {
    check(Rule.N4, seed);
  }

  /** After the connection is cut, the same store works again. */
  @Property
  public void N5_theStoreWorksAgainAfterACut(@ForAll long seed) throws InterruptedException {
    check(Rule.N5, seed);
  }

  /** When a reply is lost, a call that took effect answers as it did the first time, or throws. */
  @Property
  public void N6_aLostReplyDoesNotChangeTheAnswer(@ForAll long seed) throws InterruptedException {
    check(Rule.N6, seed);
  }

  /** {@code ServiceLoader} finds the provider for its URL. */
  @Property
  public void L1_serviceLoaderFindsTheProvider(@ForAll long seed) throws InterruptedException {
    check(Rule.L1, seed);
  }

  /** Work guarded by {@code Locks} on several clients never overlaps, and sees rising tokens. */
  @Property
  public void L2_guardedWorkNeverOverlaps(@ForAll long seed) throws InterruptedException {
    check(Rule.L2, seed);
  }

  /** The watchdog keeps a lock for many leases, and stops at release. */
  @Property
  public void L3_theWatchdogKeepsALockUntilRelease(@ForAll long seed) throws InterruptedException {
    check(Rule.L3, seed);
  }

  /** A holder that loses its lock is told; if it is cut off, before anyone else gets in. */
  @Property
  public void L4_aHolderThatLosesItsLockIsTold(@ForAll long seed) throws InterruptedException {
    check(Rule.L4, seed);
  }

  /** A wait that times out or is interrupted leaves nothing behind. */
  @Property
  public void L5_anAbandonedWaitLeavesNothingBehind(@ForAll long seed) throws InterruptedException {
    check(Rule.L5, seed);
  }

  /** Queued waiters get the lock in the order they came; a newcomer does not pass them. */
  @Property
  public void Q1_waitersGetTheLockInOrder(@ForAll long seed) throws InterruptedException {
    check(Rule.Q1, seed);
  }

  /** A waiter that left, closed or went silent holds up the rest for a bounded time. */
  @Property
  public void Q2_anAbsentWaiterDelaysTheRestForABoundedTime(@ForAll long seed)
      throws InterruptedException {
    check(Rule.Q2, seed);
  }

  /** A grant is announced only to its owner, for the latest of its requests that the store ran. */
  @Property
  public void Q3_aGrantIsAnnouncedOnlyToItsOwner(@ForAll long seed) throws InterruptedException {
    check(Rule.Q3, seed);
  }

  /** Inspection names the holder and its remaining time, and changes nothing. */
  @Property
  public void I1_inspectionNamesTheHolder(@ForAll long seed) throws InterruptedException {
    check(Rule.I1, seed);
  }

  /**
   * A listing gives exactly the held names that start with a prefix, up to a limit, and all holders
   * of each.
   */
  @Property
  public void I2_aListingGivesTheHeldNames(@ForAll long seed) throws InterruptedException {
    check(Rule.I2, seed);
  }

  /** Renewing many at once gives each lease the answer, or the failure, it would get alone. */
  @Property
  public void B1_aBatchRenewsEachLeaseAsIfAlone(@ForAll long seed) throws InterruptedException {
    check(Rule.B1, seed);
  }

  /**
   * A claim is granted exactly when the holders, with it, are no more than the lowest limit among
   * them.
   */
  @Property
  public void H1_aClaimIsGrantedExactlyWhenItFits(@ForAll long seed) throws InterruptedException {
    check(Rule.H1, seed);
  }

  /** Each holder has its own expiry, which no other holder's lease or renewal moves. */
  @Property
  public void H2_eachHolderHasItsOwnExpiry(@ForAll long seed) throws InterruptedException {
    check(Rule.H2, seed);
  }

  /**
   * A release or a renewal touches only its own holder. One by anyone else returns false and
   * changes nothing.
   */
  @Property
  public void H3_aReleaseOrRenewalTouchesOnlyItsHolder(@ForAll long seed)
      throws InterruptedException {
    check(Rule.H3, seed);
  }

  /**
   * Tokens rise in the order of the grants, shared or not. A repeated acquire gets a token no
   * lower, and takes no second permit.
   */
  @Property
  public void H4_tokensRiseAndARepeatTakesNoSecondPermit(@ForAll long seed)
      throws InterruptedException {
    check(Rule.H4, seed);
  }

  /**
   * Random sequences and concurrent histories with mixed limits get the answers that H1 to H4
   * allow.
   */
  @Property
  public void H5_mixedLimitsKeepTheRulesInAnyOrder(@ForAll long seed) throws InterruptedException {
    check(Rule.H5, seed);
  }

  /**
   * On a shared name too, each operation is one step, and a lost reply or a repeated request costs
   * no permit.
   */
  @Property
  public void H6_sharingSurvivesNetworkFaults(@ForAll long seed) throws InterruptedException {
    check(Rule.H6, seed);
  }

  /**
   * Through {@code Locks}, readers hold a name together, and the watchdog keeps each of them until
   * its release.
   */
  @Property
  public void H7_theWatchdogKeepsEachReader(@ForAll long seed) throws InterruptedException {
    check(Rule.H7, seed);
  }

  /**
   * Inspection of a shared name gives one of its holders, with that holder's own remaining time.
   */
  @Property
  public void H8_inspectionNamesOneOfTheHolders(@ForAll long seed) throws InterruptedException {
    check(Rule.H8, seed);
  }

  /** Renewing many at once serves each holder of a shared name as it would be served alone. */
  @Property
  public void H9_aBatchRenewsEachHolderAsIfAlone(@ForAll long seed) throws InterruptedException {
    check(Rule.H9, seed);
  }

  /**
   * Readers do not pass a waiting writer. When room appears, all at the front of the queue that fit
   * get in.
   */
  @Property
  public void H10_allAtTheFrontThatFitGetIn(@ForAll long seed) throws InterruptedException {
    check(Rule.H10, seed);
  }

  final boolean hasCheckedARule() {
    return checkedARule;
  }

  /** Why the rule that was just checked was skipped, if it was. */
  final @Nullable String skipped() {
    return skipped;
  }

  private void check(Rule rule, long jqwikSeed) throws InterruptedException {
    checkedARule = true;
    Verdict verdict = KitHook.runOf(this).check(this, rule, Seeds.chosenOr(jqwikSeed));
    // Only jqwik's hook makes sure that the rule which blocks this one is reported.
    boolean unreported = verdict.status() == Verdict.Status.BLOCKED && !runsInJqwik;
    if (verdict.failsTheRun() || unreported) {
      throw new AssertionError(ClassRun.message(rule, verdict));
    }
    skipped = verdict.status() == Verdict.Status.PASS ? null : ClassRun.message(rule, verdict);
  }
}
