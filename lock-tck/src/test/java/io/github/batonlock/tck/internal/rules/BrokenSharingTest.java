package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.SharingStore;
import io.github.batonlock.tck.stores.TableStore.Table;
import io.github.batonlock.tck.stores.TestProvider;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Like {@link BrokenProvidersTest}, for stores that share. Those for H6 need a real server. */
class BrokenSharingTest {
  private static final String RACE = "no order of these calls";

  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> eachFlawFailsItsRule() {
    abilities();
    limits();
    expiries();
    holders();
    return verdicts.tests();
  }

  private void limits() {
    fails(
        Rule.H1,
        "one holder too many",
        "Expected: busy",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean hasRoom(String name, int limit) {
                return limit == 1
                    ? super.hasRoom(name, limit)
                    : holders(name).size() <= lowestLimit(name, limit);
              }
            });
    fails(
        Rule.H1,
        "a limit that only its own claim heeds",
        "Expected: busy, because .alice.",
        table ->
            new SharingStore(table) {
              @Override
              protected int lowestLimit(String name, int limit) {
                return limit;
              }
            });
    fails(
        Rule.H1,
        "a limit that only the first holder sets",
        "Expected: busy",
        table ->
            new SharingStore(table) {
              @Override
              protected int lowestLimit(String name, int limit) {
                return live(name) == null ? limit : Math.min(limit, limitOf(name, live(name)));
              }
            });
    fails(
        Rule.H1,
        "a limit that outlives its holder",
        "Expected: granted as there is room",
        table ->
            new SharingStore(table) {
              @Override
              protected int lowestLimit(String name, int limit) {
                return live(name) == null
                    ? limit
                    : rows(name).values().stream()
                        .mapToInt(row -> limitOf(name, row))
                        .reduce(limit, Math::min);
              }
            });
    fails(
        Rule.H1,
        "a limit that overflows",
        "no limit.*Expected: granted",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean hasRoom(String name, int limit) {
                return holders(name).size() + 1 < lowestLimit(name, limit) + 1;
              }
            });
    fails(
        Rule.H1,
        "a count in one byte",
        "Expected: busy.*and 126 more",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean hasRoom(String name, int limit) {
                return (byte) holders(name).size() < lowestLimit(name, limit);
              }
            });
    fails(Rule.H1, "a reader and a writer that miss each other", RACE, ReaderChecksThenJoins::new);
  }

  private void expiries() {
    fails(
        Rule.H2,
        "one expiry for all, which the latest call sets",
        "Expected: (busy|true|false|granted)",
        table ->
            new SharingStore(table) {
              @Override
              protected void put(String name, Row row) {
                holders(name).forEach(other -> super.put(name, other.until(row.ends())));
                super.put(name, row);
              }
            });
    fails(
        Rule.H2,
        "a live reader that renews a dead one",
        "Expected: false, because the lease of .alice.",
        table ->
            new SharingStore(table) {
              @Override
              protected void put(String name, Row row) {
                holders(name)
                    .forEach(
                        other -> super.put(name, other.until(Math.max(other.ends(), row.ends()))));
                super.put(name, row);
              }
            });
    fails(
        Rule.H2,
        "a short lease that shortens the others",
        "Expected: (busy|true), because .bob.",
        table ->
            new SharingStore(table) {
              @Override
              protected void put(String name, Row row) {
                holders(name)
                    .forEach(
                        other -> super.put(name, other.until(Math.min(other.ends(), row.ends()))));
                super.put(name, row);
              }
            });
    fails(
        Rule.H2,
        "a permit that leaks when its holder lapses",
        "Expected: granted as there is room, because the lease of .alice.",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean hasRoom(String name, int limit) {
                return live(name) == null || rows(name).size() < lowestLimit(name, limit);
              }
            });
    fails(
        Rule.H2,
        "a lapsed holder that renews while others hold",
        "Expected: false, because the lease of .alice.",
        table ->
            new SharingStore(table) {
              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                return live(name) == null ? null : rows(name).get(owner);
              }
            });
    fails(
        Rule.H7,
        "a reader's renewal that does nothing",
        "Expected: (busy, because the watchdog|a lease that stays valid)",
        table ->
            new SharingStore(table) {
              @Override
              protected long renewedEnd(Row row, Duration lease) {
                return row.ends();
              }
            });
  }

  private void holders() {
    fails(
        Rule.H3,
        "a release that frees the whole name",
        "release.*Expected: (busy|true)",
        table ->
            new SharingStore(table) {
              @Override
              protected void remove(String name, Row row) {
                rows(name).clear();
              }
            });
    fails(
        Rule.H3,
        "a stranger's release that returns a permit",
        "-> false.*Expected: (busy|true)",
        table ->
            new SharingStore(table) {
              @Override
              protected Row releasable(String name, String owner) {
                if (held(name, owner) == null && holders(name).size() > 1) {
                  remove(name, live(name));
                }
                return held(name, owner);
              }
            });
    fails(
        Rule.H3,
        "holders compared without case",
        "Expected: false",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean same(String holder, String owner) {
                return holder.equalsIgnoreCase(owner);
              }
            });
    fails(
        Rule.H4,
        "one token for all who share",
        "Expected: a token above",
        table ->
            new SharingStore(table) {
              @Override
              protected long nextToken(String name) {
                return live(name) == null ? super.nextToken(name) : live(name).token();
              }
            });
    fails(
        Rule.H4,
        "a counter for readers and another for writers",
        "Expected: a token above",
        table ->
            new SharingStore(table) {
              @Override
              protected Attempt join(String name, String owner, Duration lease, int limit) {
                super.join(name, owner, lease, limit);
                Row row =
                    new Row(
                        owner, end(lease), table.tokens.merge(name + (limit == 1), 1L, Long::sum));
                put(name, row);
                return Attempt.granted(row.token());
              }
            });
    fails(
        Rule.H4,
        "a repeat that takes a second permit",
        "Expected: granted",
        table ->
            new SharingStore(table) {
              @Override
              protected Attempt repeat(String name, Row row, Duration lease) {
                if (limitOf(name, row) > 1) {
                  join(name, row.owner() + " again", lease, limitOf(name, row));
                }
                return super.repeat(name, row, lease);
              }
            });
    fails(
        Rule.H4,
        "a repeat that is refused when the name is full",
        "Expected: granted, because .alice. .limit 2. holds",
        table ->
            new SharingStore(table) {
              @Override
              protected Attempt repeat(String name, Row row, Duration lease) {
                int limit = limitOf(name, row);
                return limit == 1 || hasRoom(name, limit)
                    ? super.repeat(name, row, lease)
                    : Attempt.busy();
              }
            });
    fails(
        Rule.H5,
        "a renewal that forgets the limit",
        "renew.*-> true.*Expected: busy",
        table ->
            new SharingStore(table) {
              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                Row row = held(name, owner);
                if (row != null && limitOf(name, row) > 1) {
                  table.limits.put(List.of(name, owner), Integer.MAX_VALUE);
                }
                return row;
              }
            });
    fails(Rule.H5, "a reader and a writer that miss each other", RACE, ReaderChecksThenJoins::new);
  }

  private void abilities() {
    fails(
        Rule.H8,
        "one holder with another's time",
        "Expected: a remaining time from",
        table ->
            new SharingStore(table) {
              @Override
              protected Row live(String name) {
                long longest = holders(name).stream().mapToLong(Row::ends).max().orElse(0);
                Row first = super.live(name);
                return first == null ? null : first.until(longest);
              }
            });
    fails(
        Rule.H8,
        "a lapsed holder shown while others hold",
        "Expected: a holder.s exact owner id",
        table ->
            new SharingStore(table) {
              @Override
              protected Row live(String name) {
                return super.live(name) == null ? null : rows(name).values().iterator().next();
              }
            });
    fails(
        Rule.H9,
        "one renewal for each name in a batch",
        "in one batch.*Expected: (true|false)",
        table ->
            new SharingStore(table) {
              @Override
              public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
                Map<String, CompletableFuture<Boolean>> byName = new HashMap<>();
                return renewals.stream()
                    .map(
                        each ->
                            byName.computeIfAbsent(
                                each.name(), name -> super.renewAll(List.of(each)).get(0)))
                    .toList();
              }
            });
    fails(
        Rule.H10,
        "a reader that passes a waiting writer",
        "Expected: busy, because .writer. is first in line",
        table ->
            new SharingStore(table) {
              @Override
              protected boolean isBehindOthers(String name) {
                return false;
              }
            });
    fails(
        Rule.H10,
        "one waiter let in at a time",
        "Expected: true, because .ada. fits beside .mia.",
        table ->
            new SharingStore(table) {
              @Override
              protected void handOver(String name) {
                if (!queue(name).isEmpty() && fits(queue(name).get(0))) {
                  admit(queue(name).remove(0));
                }
              }
            });
    fails(
        Rule.H10,
        "readers let in from behind a writer",
        "Expected: busy, because .kim. is first in line",
        table ->
            new SharingStore(table) {
              @Override
              protected void handOver(String name) {
                boolean opens = !queue(name).isEmpty() && fits(queue(name).get(0));
                for (QueuePlace place : List.copyOf(queue(name))) {
                  if (opens && fits(place)) {
                    queue(name).remove(place);
                    admit(place);
                  }
                }
              }
            });
    fails(
        Rule.H10,
        "silence when a writer gives up",
        "Expected: a grant or a wake-up for .mia.",
        table ->
            new SharingStore(table) {
              @Override
              protected void afterLeaving(String name) {
                if (live(name) == null) {
                  handOver(name);
                }
              }
            });
  }

  private void fails(Rule rule, String flaw, String pattern, Function<Table, LockStore> stores) {
    verdicts.fails(rule, flaw, TestProvider.serve(stores), pattern);
  }

  /** Like a database in which a reader inserts its row without locking the name's. */
  private static final class ReaderChecksThenJoins extends SharingStore {
    ReaderChecksThenJoins(Table table) {
      super(table);
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
      synchronized (table) {
        if (limit != Integer.MAX_VALUE || !hasRoom(name, limit)) {
          return super.tryAcquire(name, owner, lease, limit);
        }
      }
      LockSupport.parkNanos(BrokenProvidersTest.WINDOW);
      synchronized (table) {
        return join(name, owner, lease, limit);
      }
    }
  }
}
