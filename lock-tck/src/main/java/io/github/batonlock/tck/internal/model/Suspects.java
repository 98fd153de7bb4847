package io.github.batonlock.tck.internal.model;

import io.github.batonlock.tck.internal.model.Request.Op;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Works out which rules may be the broken one, given a wrong answer and the calls before it.
 *
 * <p>For example, a lock outlasts its lease. If nothing else happened to it, P3 is broken. If it
 * was renewed, the broken rule may also be P4, and if a rival was refused meanwhile, S6.
 */
public final class Suspects {
  private final Set<Rule> rules = EnumSet.noneOf(Rule.class);
  private final List<Call> earlier;
  private final LockModel model;
  private final Call wrong;
  private final boolean shared;
  private final boolean otherNames;

  private Suspects(List<Call> history, LockModel model, Call wrong) {
    this.earlier =
        history.stream()
            .filter(call -> call.request().name().equals(wrong.request().name()))
            .toList();
    this.model = model;
    this.wrong = wrong;
    this.shared = isShared(wrong) || any(Suspects::isShared);
    this.otherNames = earlier.size() < history.size();
  }

  /** For an answer that the model of its name does not allow. The history may have other names. */
  public static Set<Rule> of(List<Call> history, LockModel model, Call wrong) {
    Suspects suspects = new Suspects(history, model, wrong);
    suspects.find();
    return suspects.rules;
  }

  /** For a request that threw or hung: the rule that promises its answer. */
  public static Rule ofUnanswered(Request request) {
    return switch (request.op()) {
      case ACQUIRE -> request.limit() == Request.PLAIN ? Rule.P1 : Rule.H1;
      case RENEW -> Rule.P4;
      case RELEASE -> Rule.P2;
      case INSPECT -> Rule.I1;
    };
  }

  private void find() {
    Hold own = model.holdOf(wrong.request().owner());
    boolean holds = own != null && own.isSurelyLiveAt(wrong);
    if (model.isOnlyTheTokenWrong(wrong)) {
      add(Rule.S7, Rule.H4);
      addIf(holds, Rule.P5);
      return;
    }
    addIf(otherNames, Rule.S8);
    switch (wrong.request().op()) {
      case ACQUIRE -> {
        addIf(shared, Rule.H1);
        if (wrong.yes()) {
          endedEarly();
        } else if (holds) {
          add(Rule.P5, Rule.H4);
        } else {
          addIf(!any(Call::yes), Rule.P1);
          stayedHeld();
        }
      }
      case RENEW, RELEASE -> {
        boolean renewal = wrong.request().op() == Op.RENEW;
        addIf(shared, Rule.H3);
        if (!wrong.yes()) {
          rules.add(ofUnanswered(wrong.request()));
          endedEarly();
        } else {
          boolean former = any(call -> call.yes() && sameOwner(call, wrong));
          rules.add(!renewal ? Rule.S2 : former ? Rule.S4 : Rule.S3);
          addIf(renewal && own == null, Rule.S3);
          if (former) {
            stayedHeld();
          }
        }
      }
      case INSPECT -> {
        add(Rule.I1, Rule.H8);
        if (wrong.yes()) {
          stayedHeld();
        } else {
          endedEarly();
        }
      }
    }
  }

  /** The store has forgotten a holder whose lease is not over. */
  private void endedEarly() {
    rules.add(Rule.S1);
    boolean timeMatters =
        any(
            call ->
                call.yes()
                    && call.request().lease() > 0
                    && call.request().lease() != Request.LONG_LEASE);
    if (timeMatters) {
      add(Rule.S5, Rule.H2);
    }
    addIf(
        any(call -> call.yes() && isBrief(call) && model.holdOf(call.request().owner()) == null),
        Rule.S10);
    addIf(any(call -> is(call, Op.ACQUIRE, false) && isBrief(call)), Rule.S6);
    addIf(any(call -> is(call, Op.RELEASE, false)), Rule.S2);
    addIf(shared && any(call -> call.request().op() == Op.RELEASE), Rule.H3);
    leaseWasMoved();
  }

  /** The store still counts a holder that has released, or whose lease is over. */
  private void stayedHeld() {
    if (any(call -> is(call, Op.RELEASE, true))) {
      add(Rule.P2, Rule.H3);
      addIf(any(call -> is(call, Op.RENEW, false)), Rule.S4);
    }
    if (model.holds().stream().anyMatch(hold -> !hold.isSurelyLiveAt(wrong))) {
      add(Rule.P3, Rule.H2);
      addIf(any(call -> is(call, Op.ACQUIRE, false)), Rule.S6);
    }
    leaseWasMoved();
  }

  private void leaseWasMoved() {
    if (any(call -> is(call, Op.RENEW, true))) {
      add(Rule.P4, Rule.H2);
    }
    if (any(call -> is(call, Op.RENEW, false))) {
      add(Rule.S3, Rule.H3);
    }
    Set<String> granted = new HashSet<>();
    if (any(call -> is(call, Op.ACQUIRE, true) && !granted.add(call.request().owner()))) {
      add(Rule.P5, Rule.H4);
    }
  }

  /** Adds a rule, and its counterpart among the H rules if the name was shared. */
  private void add(Rule exclusive, Rule sharing) {
    rules.add(exclusive);
    addIf(shared, sharing);
  }

  private void addIf(boolean condition, Rule rule) {
    if (condition) {
      rules.add(rule);
    }
  }

  private boolean any(Predicate<Call> condition) {
    return earlier.stream().anyMatch(condition);
  }

  private static boolean is(Call call, Op op, boolean yes) {
    return call.request().op() == op && call.yes() == yes;
  }

  private static boolean isBrief(Call call) {
    return call.request().lease() > 0 && call.request().lease() < Request.LONG_LEASE;
  }

  private static boolean isShared(Call call) {
    return call.request().limit() != Request.PLAIN;
  }

  private static boolean sameOwner(Call one, Call other) {
    return one.request().owner().equals(other.request().owner());
  }
}
