package io.github.batonlock.tck.internal.model;

/** The contract, in the order in which it is checked. An id never changes its meaning. */
public enum Rule {
  S1("At most one owner holds a name at a time, across threads and clients."),
  S2("Only the owner releases. Any other release returns false and changes nothing."),
  S3("Only the owner renews. Any other renewal returns false and changes nothing."),
  S4("A renewal never revives a lock that lapsed or was released."),
  S5(
      "A lock lasts its whole lease, whatever the lease's length and however many other names are held."),
  S6("A refused acquire changes nothing, the holder's expiry included."),
  S7(
      "For one name, each holder's fencing token is above every earlier holder's: after release, after expiry, across clients."),
  S8(
      "Names are compared exactly and are independent: case, spaces, braces, any script, the longest allowed."),
  S9("Closing a store frees no lock."),
  S10("An earlier holder's expiry never ends a later holder's lock."),
  P1(
      "A free name is granted. Of several racing owners exactly one gets it, and the others are told busy."),
  P2("A released name is free at once, and the release returns true."),
  P3("A lock that is not renewed lapses when its lease ends."),
  P4("A renewal makes the lock end one given lease from now, be that later or sooner than before."),
  P5(
      "An acquire repeated by the holder is granted with a token no lower, restarts the lease, and still needs just one release."),
  M1(
      "Random sequences of operations over several clients get the answers that the S and P rules allow."),
  M2(
      "Concurrent histories are linearizable: every call is answered, as if they had run one at a time."),
  N1("Acquiring is one step: cut anywhere, it leaves no lock that fails to lapse."),
  N2(
      "Releasing and renewing are one step each: stalled anywhere until the next holder is in, they leave that holder alone."),
  N3(
      "A store that cannot be reached throws StoreUnavailableException. It never answers busy, granted, true or false."),
  N4("On a silent network every call ends in bounded time."),
  N5("After the connection is cut, the same store works again."),
  N6("When a reply is lost, a call that took effect answers as it did the first time, or throws."),
  L1("ServiceLoader finds the provider for its URL."),
  L2("Work guarded by Locks on several clients never overlaps, and sees rising tokens."),
  L3("The watchdog keeps a lock for many leases, and stops at release."),
  L4("A holder that loses its lock is told; if it is cut off, before anyone else gets in."),
  L5("A wait that times out or is interrupted leaves nothing behind."),
  Q1("Queued waiters get the lock in the order they came; a newcomer does not pass them."),
  Q2("A waiter that left, closed or went silent holds up the rest for a bounded time."),
  Q3("A grant is announced only to its owner, for the latest of its requests that the store ran."),
  I1("Inspection names the holder and its remaining time, and changes nothing."),
  I2(
      "A listing gives exactly the held names that start with a prefix, up to a limit, and all holders of each."),
  B1("Renewing many at once gives each lease the answer, or the failure, it would get alone."),
  H1(
      "A claim is granted exactly when the holders, with it, are no more than the lowest limit among them."),
  H2("Each holder has its own expiry, which no other holder's lease or renewal moves."),
  H3(
      "A release or a renewal touches only its own holder. One by anyone else returns false and changes nothing."),
  H4(
      "Tokens rise in the order of the grants, shared or not. A repeated acquire gets a token no lower, and takes no second permit."),
  H5(
      "Random sequences and concurrent histories with mixed limits get the answers that H1 to H4 allow."),
  H6(
      "On a shared name too, each operation is one step, and a lost reply or a repeated request costs no permit."),
  H7(
      "Through Locks, readers hold a name together, and the watchdog keeps each of them until its release."),
  H8(
      "Inspection of a shared name gives one of its holders, with that holder's own remaining time."),
  H9("Renewing many at once serves each holder of a shared name as it would be served alone."),
  H10(
      "Readers do not pass a waiting writer. When room appears, all at the front of the queue that fit get in.");

  /** The rule in one sentence, as reports and {@code docs/rules.md} give it. */
  public final String statement;

  Rule(String statement) {
    this.statement = statement;
  }

  /** Whether the rule's check depends on the seed. The others play the same scenarios each time. */
  public boolean generatesCases() {
    return switch (this) {
      case S5, P3, M1, M2, B1, H5 -> true;
      default -> false;
    };
  }
}
