package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.BoundAbility;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.tck.internal.model.Answer;
import io.github.batonlock.tck.internal.model.Call;
import io.github.batonlock.tck.internal.model.Hold;
import io.github.batonlock.tck.internal.model.LockModel;
import io.github.batonlock.tck.internal.model.ReportText;
import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.Scenario;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** I2: one play takes and frees names, and compares each listing with the model of those names. */
final class ListingRules {
  /** Each would match other names too, if a store took it for a pattern or ignored case. */
  private static final List<String> PREFIXES =
      List.of("a", "A", "a ", "a*", "a?", "a%", "a_", "a.", "a[b]", "a\\", "a!", "a'", "\u00e9");

  private static final int ALL = Integer.MAX_VALUE;
  private static final int MANY = 120;

  /** A wrong listing may only show another rule's fault. */
  private static final List<Rule> SUSPECTS =
      List.of(Rule.I2, Rule.S5, Rule.S8, Rule.P2, Rule.P3, Rule.H1, Rule.H2, Rule.H3);

  private final ScenarioRun play;
  private final ModelChecker checker;
  private final Set<String> names = new LinkedHashSet<>();

  private ListingRules(ScenarioRun play) {
    this.play = play;
    this.checker = new ModelChecker(play);
  }

  static void listing(RuleRun run) {
    if (BoundAbility.own(run.client(0).store(), Listing.class).isEmpty()) {
      throw Finding.notApplicable("the store has no Listing");
    }
    List<Scenario> scenarios = new ArrayList<>();
    scenarios.add(play -> new ListingRules(play).prefixesAreText());
    scenarios.add(play -> new ListingRules(play).onlyHeldNamesCount());
    if (run.client(0).shares()) {
      scenarios.add(play -> new ListingRules(play).allHoldersOfSharedNames());
    }
    if (ProxiedClient.isPossible(run)) {
      scenarios.add(play -> new ListingRules(play).anOutageIsNoEmptyList());
    }
    run.play(scenarios);
  }

  private void prefixesAreText() {
    take("ab", "alice", Request.LONG_LEASE, Request.PLAIN);
    take("e", "alice", Request.LONG_LEASE, Request.PLAIN);
    PREFIXES.forEach(prefix -> take(prefix + "z", "alice", Request.LONG_LEASE, Request.PLAIN));
    PREFIXES.forEach(prefix -> held(play.unique(prefix), ALL));
    held(play.unique("ab"), ALL);
    held(play.unique("abc"), ALL);
    held("", ALL);
  }

  /** The free names come first in any order that is likely, in case they use up the limit. */
  private void onlyHeldNamesCount() {
    take("a released", "alice", Request.LONG_LEASE, Request.PLAIN);
    release("a released", "alice");
    take("a lapsed", "alice", play.tick, Request.PLAIN);
    status("a lapsed");
    for (int i = 0; i < MANY; i++) {
      take("held " + i, "bob", Request.LONG_LEASE, Request.PLAIN);
    }
    checker.outlive(play.unique("a lapsed"));
    List.of("a released", "a lapsed", "never used", "held 0").forEach(this::status);
    List.of(1, 2, MANY - 1, MANY, ALL).forEach(limit -> held(play.unique(""), limit));
    release("held 0", "bob"); // The model expects true, so the listings must have left it held.
  }

  private void allHoldersOfSharedNames() {
    for (String name : List.of("a", "b")) {
      take(name, "alice", Request.LONG_LEASE, Request.NO_LIMIT);
      take(name, "bob", Request.LONG_LEASE / 2, 4);
      take(name, "carol", Request.LONG_LEASE, Request.NO_LIMIT);
    }
    take("a", "dave", play.tick, Request.NO_LIMIT);
    status("a");
    release("a", "carol");
    checker.outlive(play.unique("a"));
    status("a");
    List.of(1, 2, ALL).forEach(limit -> held(play.unique(""), limit));
  }

  private void anOutageIsNoEmptyList() {
    ProxiedClient proxied = ProxiedClient.open(play);
    take("job", "alice", Request.LONG_LEASE, Request.PLAIN);
    proxied.settle();
    proxied.set(Mode.DOWN);
    Listing listing = listingOf(proxied.client());
    List<Runnable> calls =
        List.of(() -> listing.status(play.unique("job")), () -> listing.held(play.unique(""), ALL));
    for (Runnable call : calls) {
      String happened = play.watched("proxied", "a listing", () -> outcomeUnlessOutage(call));
      if (!happened.isEmpty()) {
        throw play.broken("StoreUnavailableException from status and held", happened)
            .suspecting(Rule.I2, Rule.N3);
      }
    }
  }

  private static String outcomeUnlessOutage(Runnable call) {
    try {
      call.run();
      return "an answer";
    } catch (StoreUnavailableException | UnsupportedOperationException noAnswer) {
      return "";
    } catch (RuntimeException e) {
      return "threw " + e;
    }
  }

  private void take(String label, String owner, long lease, int limit) {
    String name = play.unique(label);
    names.add(name);
    checker.call(play.client(0), Request.acquire(name, ownerId(owner), lease).withLimit(limit));
  }

  private void release(String label, String owner) {
    checker.call(play.client(0), Request.release(play.unique(label), ownerId(owner)));
  }

  /** In Baton's own form, by which a store may tell locks from other data. */
  private String ownerId(String label) {
    return play.unique(label + "/host/1/main/2026-01-01T00:00:00Z/~");
  }

  private void status(String label) {
    String name = play.unique(label);
    Listed listed =
        ask("status(" + ReportText.quote(name) + ")", listing -> List.of(listing.status(name)));
    if (!listed.statuses.get(0).name().equals(name)) {
      throw wrong("the name that was asked for", listed.statuses.get(0));
    }
    judge(listed.statuses.get(0), listed);
  }

  private void held(String prefix, int limit) {
    Listed listed =
        ask(
            "held(" + ReportText.quote(prefix) + ", " + limit + ")",
            listing -> listing.held(prefix, limit));
    Set<String> seen = new HashSet<>();
    for (LockStatus status : listed.statuses) {
      if (!status.name().startsWith(prefix)) {
        throw wrong("only names that start with " + ReportText.quote(prefix), status);
      }
      if (!seen.add(status.name()) || status.holders().isEmpty()) {
        throw wrong("each name once, and only if it is held", status);
      }
      if (status.name().contains(play.tag)) { // The rest are other plays', or the user's.
        judge(status, listed);
      }
    }
    if (seen.size() > limit) {
      throw wrong("no more names than the limit", seen.size() + " names");
    }
    for (String name : names) {
      if (seen.size() < limit && name.startsWith(prefix) && !seen.contains(name)) {
        judge(LockStatus.of(name, List.of(), 0), listed);
      }
    }
  }

  /** Each holder that is shown is judged as if an inspection had named it. */
  private void judge(LockStatus status, Listed listed) {
    LockModel model = checker.model(status.name());
    Set<String> shown = new HashSet<>();
    for (Holder holder : status.holders()) {
      String expected = model.violation(listed.asInspection(status, Optional.of(holder)));
      if (expected != null || !shown.add(holder.owner())) {
        throw wrong(expected != null ? expected : "each holder once", status);
      }
    }
    for (Hold hold : model.holds()) {
      if (hold.isSurelyLiveAt(listed.asInspection(status, Optional.empty()))
          && !shown.contains(hold.owner())) {
        throw wrong(ReportText.quote(hold.owner()) + " among the holders", status);
      }
    }
    if (status.queued() != 0) {
      throw wrong("an empty queue, because nobody waits", status);
    }
  }

  private Listed ask(String what, Function<Listing, List<LockStatus>> request) {
    StoreClient client = play.client(1);
    Listing listing = listingOf(client);
    long sent = Time.now();
    try {
      List<LockStatus> statuses = play.watched(client.label(), what, () -> request.apply(listing));
      Listed listed = new Listed(List.copyOf(statuses), sent, Time.now());
      play.note(client.label(), what + " -> " + statuses.size() + " names");
      return listed;
    } catch (UnsupportedOperationException e) {
      throw Finding.notApplicable("the store has no way to search by prefix");
    } catch (RuntimeException e) {
      throw play.suspect("an answer", what + " threw " + e).suspecting(Rule.I2);
    }
  }

  private Finding wrong(String expected, Object happened) {
    return play.broken(expected, happened.toString()).suspecting(SUSPECTS);
  }

  private static Listing listingOf(StoreClient client) {
    return client.store().ability(Listing.class).orElseThrow();
  }

  /** An answer, and when it was asked for and given. */
  private record Listed(List<LockStatus> statuses, long sent, long received) {
    Call asInspection(LockStatus status, Optional<Holder> holder) {
      return new Call("", Request.inspect(status.name()), sent, received, Answer.of(holder));
    }
  }
}
