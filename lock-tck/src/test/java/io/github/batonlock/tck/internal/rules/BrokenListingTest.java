package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.QueueStore;
import io.github.batonlock.tck.stores.SharingStore;
import io.github.batonlock.tck.stores.TableStore.Table;
import io.github.batonlock.tck.stores.TestProvider;
import java.util.List;
import java.util.Locale;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Stores whose only flaw is in what they list. */
class BrokenListingTest {
  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> eachFlawFailsI2() {
    prefixes();
    limits();
    holders();
    return verdicts.tests();
  }

  private void prefixes() {
    String tooMany = "Expected: only names that start with";
    fails("a prefix used in LIKE", tooMany, matching(withWildcard("_")));
    fails("a prefix used in a glob", tooMany, matching(withWildcard("?")));
    fails(
        "a prefix compared without case",
        tooMany,
        matching(
            (name, prefix) ->
                name.toLowerCase(Locale.ROOT).startsWith(prefix.toLowerCase(Locale.ROOT))));
    fails(
        "a backslash taken for an escape",
        "among the holders",
        matching((name, prefix) -> !prefix.endsWith("\\") && name.startsWith(prefix)));
    fails(
        "nothing for an empty prefix",
        "among the holders",
        matching((name, prefix) -> !prefix.isEmpty() && name.startsWith(prefix)));
  }

  private void limits() {
    fails("no limit", "no more names than the limit", withLimit(limit -> Integer.MAX_VALUE));
    fails("only a first page", "among the holders", withLimit(limit -> Math.min(limit, 100)));
    fails(
        "a limit that free names use up",
        "among the holders",
        table ->
            new QueueStore(table) {
              @Override
              public List<LockStatus> held(String prefix, int limit) {
                return names().stream()
                    .filter(name -> name.startsWith(prefix))
                    .limit(limit)
                    .map(this::status)
                    .filter(status -> !status.holders().isEmpty())
                    .toList();
              }
            });
  }

  private void holders() {
    fails(
        "one holder of several",
        "among the holders",
        table ->
            new SharingStore(table) {
              @Override
              protected List<Row> listed(String name) {
                return holders(name).stream().limit(1).toList();
              }
            });
    fails(
        "lapsed holders",
        "Expected: (nobody|a holder's exact owner id)",
        table ->
            new SharingStore(table) {
              @Override
              protected List<Row> listed(String name) {
                return List.copyOf(rows(name).values());
              }
            });
    fails(
        "one remaining time for all holders",
        "Expected: a remaining time from",
        table ->
            new SharingStore(table) {
              @Override
              public LockStatus status(String name) {
                List<Holder> all = super.status(name).holders();
                return LockStatus.of(
                    name,
                    all.stream()
                        .map(each -> Holder.of(each.owner(), all.get(0).remaining().orElseThrow()))
                        .toList(),
                    0);
              }
            });
  }

  private static BiPredicate<String, String> withWildcard(String wildcard) {
    return (name, prefix) ->
        name.matches(Pattern.quote(prefix).replace(wildcard, "\\E.\\Q") + ".*");
  }

  private static Function<Table, LockStore> matching(BiPredicate<String, String> matches) {
    return table ->
        new QueueStore(table) {
          @Override
          protected boolean startsWith(String name, String prefix) {
            return matches.test(name, prefix);
          }
        };
  }

  private static Function<Table, LockStore> withLimit(UnaryOperator<Integer> changed) {
    return table ->
        new QueueStore(table) {
          @Override
          public List<LockStatus> held(String prefix, int limit) {
            return super.held(prefix, changed.apply(limit));
          }
        };
  }

  private void fails(String flaw, String pattern, Function<Table, LockStore> stores) {
    verdicts.fails(Rule.I2, flaw, TestProvider.serve(stores), pattern);
  }
}
