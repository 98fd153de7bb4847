package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.QueueStore;
import io.github.batonlock.tck.stores.RefusalRestartsLease;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TableStore.Table;
import io.github.batonlock.tck.stores.TestProvider;
import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Stores in memory with one flaw each, and the rule that must catch it. */
class BrokenProvidersTest {
  /** The time between the check and the write in a racy store, in nanoseconds. */
  static final long WINDOW = 50_000;

  private static final String RACE = "no order of these calls|threads fight over the name";

  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> eachFlawFailsItsRule() {
    abilities();
    exclusion();
    leases();
    tokens();
    names();
    progress();
    throughLocks();
    return verdicts.tests();
  }

  private void exclusion() {
    fails(
        Rule.S1,
        "owners compared without case",
        "Alice.*Expected: busy",
        owners(String::equalsIgnoreCase));
    fails(
        Rule.S1,
        "a client that remembers its grants",
        "Expected: busy, because .bob. holds",
        table ->
            new TableStore(table) {
              final Map<String, Attempt> grants = new ConcurrentHashMap<>();

              @Override
              public Attempt tryAcquire(String name, String owner, Duration lease) {
                Attempt known = grants.get(name + owner);
                Attempt attempt = known != null ? known : super.tryAcquire(name, owner, lease);
                if (attempt.isGranted()) {
                  grants.put(name + owner, attempt);
                }
                return attempt;
              }
            });
    fails(Rule.S1, "a check and then a write", RACE, CheckThenWrite::new);
    fails(
        Rule.S2,
        "owners compared by prefix",
        "Expected: false, because .alice",
        owners(String::startsWith));
    fails(
        Rule.S2,
        "owners cut to 200 characters",
        "x x>.*Expected: false",
        owners((holder, owner) -> cut(holder, 200).equals(cut(owner, 200))));
    fails(
        Rule.S2,
        "a release that takes a lapsed lock for held",
        "Expected: false, because the lease of .alice. ended",
        table ->
            new TableStore(table) {
              @Override
              protected Row releasable(String name, String owner) {
                Row row = table.rows.get(name);
                return row != null && row.owner().equals(owner) ? row : null;
              }
            });
    fails(
        Rule.S3,
        "owners padded with spaces",
        ".alice ., 300,000 ms. -> true",
        owners((holder, owner) -> holder.stripTrailing().equals(owner.stripTrailing())));
    fails(
        Rule.S3,
        "a refused renewal that still sets the expiry",
        "renew.*-> false.*Expected: (busy|granted)",
        table ->
            new TableStore(table) {
              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                if (live(name) != null) {
                  put(name, live(name).until(end(lease)));
                }
                return held(name, owner);
              }
            });
    fails(
        Rule.S4,
        "a renewal that ignores the expiry",
        "Expected: false, because the lease of .alice. ended",
        table ->
            new TableStore(table) {
              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                Row row = table.rows.get(name);
                return row != null && row.owner().equals(owner) ? row : null;
              }
            });
    fails(
        Rule.S4,
        "a renewal that inserts",
        "Expected: false",
        table ->
            new TableStore(table) {
              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                return live(name) == null ? new Row(owner, 0, 0) : held(name, owner);
              }
            });
    fails(
        Rule.S4,
        "a renewal that checks and then writes",
        RACE,
        table ->
            new TableStore(table) {
              @Override
              public boolean renew(String name, String owner, Duration lease) {
                Row row;
                synchronized (table) {
                  row = held(name, owner);
                }
                if (row != null) {
                  LockSupport.parkNanos(WINDOW);
                  synchronized (table) {
                    put(name, row.until(end(lease)));
                  }
                }
                return row != null;
              }
            });
    fails(
        Rule.S6,
        "a refusal that restarts the lease",
        "Expected: (busy|granted)",
        RefusalRestartsLease::new);
    fails(
        Rule.S9,
        "a close that frees",
        "closed.*Expected: busy",
        table ->
            new TableStore(table) {
              final List<String> taken = new ArrayList<>();

              @Override
              protected Attempt grant(String name, String owner, Duration lease) {
                taken.add(name);
                return super.grant(name, owner, lease);
              }

              @Override
              public void close() {
                synchronized (table) {
                  taken.forEach(this::remove);
                }
              }
            });
    fails(
        Rule.S10,
        "a timer that outlives its holder",
        "Expected: busy, because .bob. holds",
        table ->
            new TableStore(table) {
              @Override
              protected Attempt grant(String name, String owner, Duration lease) {
                later(lease, table, () -> remove(name));
                return super.grant(name, owner, lease);
              }
            });
  }

  private void leases() {
    fails(
        Rule.S5,
        "local time in the zone that the client had when it connected",
        "time zone.*Expected: busy, because .alice. holds",
        table -> {
          ZoneId session =
              CompletableFuture.supplyAsync(ZoneId::systemDefault, task -> new Thread(task).start())
                  .join();
          return new LocalTimeStore(table, () -> session);
        });
    fails(
        Rule.S5,
        "the client's local time",
        "time zone.*Expected: busy, because .alice. holds",
        table -> new LocalTimeStore(table, ZoneId::systemDefault));
    fails(
        Rule.S5,
        "leases rounded down to seconds",
        "Expected: busy, because .alice. holds",
        leases(millis -> millis < 1000 ? millis : millis / 1000 * 1000));
    fails(
        Rule.S5,
        "leases in an int",
        "[0-9],[0-9]{3},[0-9]{3},[0-9]{3} ms.*Expected: (busy|true)",
        leases(millis -> (int) millis));
    fails(
        Rule.S5,
        "leases capped at 4.5 seconds",
        "Expected: busy, because .alice. holds",
        leases(millis -> Math.min(millis, 4500)));
    fails(
        Rule.S5,
        "leases capped at a day, by a store that tells",
        "Expected: a remaining time of at least",
        table ->
            new QueueStore(table) {
              @Override
              protected long end(Duration lease) {
                return super.end(Collections.min(List.of(lease, Duration.ofDays(1))));
              }
            });
    fails(
        Rule.S5,
        "a cache of 10,000 entries",
        "different names.*Expected: true",
        table ->
            new TableStore(table) {
              @Override
              protected void put(String name, Row row) {
                super.put(name, row);
                if (table.rows.size() > 10_000) {
                  remove(
                      table.rows.keySet().stream()
                          .filter(key -> !key.endsWith(":job"))
                          .findFirst()
                          .orElseThrow());
                }
              }
            });
    fails(
        Rule.P3,
        "leases rounded up to seconds, with no slack declared",
        "the expiry slack is 0 ms",
        leases(millis -> (millis + 999) / 1000 * 1000));
    fails(
        Rule.P3,
        "leases of twice the length",
        "Expected: granted, because the lease of",
        leases(millis -> 2 * millis));
    fails(
        Rule.P4,
        "a renewal that only extends",
        "renew.*Expected: granted",
        table ->
            new TableStore(table) {
              @Override
              protected long renewedEnd(Row row, Duration lease) {
                return Math.max(row.ends(), end(lease));
              }
            });
    fails(
        Rule.P4,
        "a renewal that adds",
        "renew.*Expected: granted",
        table ->
            new TableStore(table) {
              @Override
              protected long renewedEnd(Row row, Duration lease) {
                return row.ends() + lease.toMillis();
              }
            });
    fails(
        Rule.P5,
        "a repeat that leaves the lease",
        "Expected: (busy|granted)",
        table ->
            new TableStore(table) {
              @Override
              protected Attempt repeat(String name, Row row, Duration lease) {
                return Attempt.granted(row.token());
              }
            });
    fails(
        Rule.P5,
        "a repeat that is refused",
        "Expected: granted, because .alice. holds",
        table ->
            new TableStore(table) {
              @Override
              protected Attempt repeat(String name, Row row, Duration lease) {
                return Attempt.busy();
              }
            });
    fails(
        Rule.P5,
        "a count of repeats",
        "Expected: granted, because the name was released",
        table ->
            new TableStore(table) {
              @Override
              protected Attempt repeat(String name, Row row, Duration lease) {
                table.tokens.merge(name, 1L, Long::sum);
                return super.repeat(name, row, lease);
              }

              @Override
              protected void remove(String name) {
                if (table.tokens.merge(name, -1L, Long::sum) < 0) {
                  table.tokens.remove(name);
                  super.remove(name);
                }
              }
            });
  }

  private void tokens() {
    fails(
        Rule.S7,
        "a counter in each client",
        "Expected: a token above",
        table ->
            new TableStore(table) {
              long counter;

              @Override
              protected long nextToken(String name) {
                return ++counter;
              }
            });
    fails(
        Rule.S7,
        "a counter that a release deletes",
        "Expected: a token above",
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                Row old = table.rows.get(name);
                return old == null ? 1 : old.token() + 1;
              }
            });
    fails(
        Rule.S7,
        "a counter that lapses with the lock",
        "Expected: a token above",
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                if (table.rows.containsKey(name)) {
                  table.tokens.remove(name);
                }
                return table.tokens.merge(name, 1L, Long::sum);
              }
            });
    fails(
        Rule.S7,
        "the time in milliseconds as a token",
        "Expected: a token above",
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                return now();
              }
            });
    fails(
        Rule.S7,
        "a counter of one byte",
        "Expected: a token above 127",
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                return table.tokens.merge(name, 1L, Long::sum).byteValue();
              }
            });
  }

  private void names() {
    fails(
        Rule.S8,
        "a collation without case",
        "J[oO][bB].*Expected: granted, because nobody has held this name",
        names(name -> name.toLowerCase(Locale.ROOT)));
    fails(
        Rule.S8,
        "trailing spaces ignored",
        "Expected: granted, because nobody has held this name",
        names(String::stripTrailing));
    fails(
        Rule.S8,
        "Unicode normalisation",
        "Expected: granted, because nobody has held this name",
        names(name -> Normalizer.normalize(name, Normalizer.Form.NFC)));
    fails(
        Rule.S8,
        "accents folded",
        "caf.*Expected: granted, because nobody has held this name",
        names(name -> name.replace("\u00e8", "e")));
    fails(
        Rule.S8,
        "three-byte UTF-8",
        "ud83d.*Expected: granted, because nobody has held this name",
        names(name -> name.replaceAll("[^\\x{0}-\\x{FFFF}]", "?")));
    fails(
        Rule.S8,
        "names cut to 1,000 characters",
        "Expected: granted, because nobody has held this name",
        names(name -> cut(name, 1000)));
    fails(
        Rule.S8,
        "names stored by hashCode",
        "Expected: granted, because nobody has held this name",
        names(name -> String.valueOf(name.hashCode())));
    fails(
        Rule.S8,
        "names stored by 16 bits of a digest",
        "Expected: granted, because nobody has held this name",
        names(
            name ->
                UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8))
                    .toString()
                    .substring(0, 4)));
    fails(
        Rule.S8,
        "a column too narrow for the longest name",
        "Expected: an answer.*Value too long",
        names(
            name -> {
              if (name.length() > 255) {
                throw new LockStoreException("Value too long", null);
              }
              return name;
            }));
  }

  private void progress() {
    for (Rule rule : List.of(Rule.P1, Rule.M2)) {
      fails(
          rule,
          "a serialization error in one of ten conflicts",
          "Happened: [0-9,]+ of [0-9,]+ calls threw.*could not serialize",
          SerializationErrors::new);
    }
    fails(Rule.P1, "a check and then a write", RACE, CheckThenWrite::new);
    fails(
        Rule.P2,
        "a release that takes effect later",
        "Expected: granted, because the name was released",
        table ->
            new TableStore(table) {
              @Override
              protected void remove(String name) {
                later(Duration.ofSeconds(2), table, () -> super.remove(name));
              }
            });
    fails(
        Rule.P2,
        "a client that remembers refusals",
        "Expected: granted, because the name was released",
        table ->
            new TableStore(table) {
              final Set<String> busy = new HashSet<>();

              @Override
              protected Attempt refuse(String name, Row row, Duration lease) {
                busy.add(name);
                return Attempt.busy();
              }

              @Override
              protected Attempt grant(String name, String owner, Duration lease) {
                return busy.contains(name) ? Attempt.busy() : super.grant(name, owner, lease);
              }
            });
    fails(
        Rule.M1,
        "a stranger whose release spoils the next renewal",
        "release.*-> false.*Expected: true",
        table ->
            new TableStore(table) {
              @Override
              protected Row releasable(String name, String owner) {
                if (live(name) != null && held(name, owner) == null) {
                  table.tokens.put(name, live(name).token());
                }
                return held(name, owner);
              }

              @Override
              protected Row renewable(String name, String owner, Duration lease) {
                Row row = held(name, owner);
                return row != null && table.tokens.getOrDefault(name, 0L) == row.token()
                    ? null
                    : row;
              }
            });
    fails(
        Rule.M2,
        "a release that checks and then deletes",
        "Happened: \\w+\\(.* -> .*, and no order of these calls",
        table ->
            new TableStore(table) {
              @Override
              public boolean release(String name, String owner) {
                synchronized (table) {
                  if (held(name, owner) == null) {
                    return false;
                  }
                }
                LockSupport.parkNanos(WINDOW);
                synchronized (table) {
                  remove(name);
                }
                return true;
              }
            });
  }

  private void throughLocks() {
    verdicts.fails(
        Rule.L1,
        "a provider that is not registered",
        "unregistered://store",
        "No lock provider for unregistered://store. Found: test");
    fails(
        Rule.L2,
        "a table in each client",
        "Expected: (one valid lease at a time|rising tokens)",
        table -> new TableStore(new Table()));
    fails(
        Rule.L2,
        "a token that never changes",
        "Expected: rising tokens",
        table ->
            new TableStore(table) {
              @Override
              protected long nextToken(String name) {
                return 1;
              }
            });
    fails(
        Rule.L3,
        "a renewal that does nothing",
        "Expected: (busy, because the watchdog|a lease that stays valid)",
        table ->
            new TableStore(table) {
              @Override
              protected long renewedEnd(Row row, Duration lease) {
                return row.ends();
              }
            });
    fails(
        Rule.L4,
        "a renewal that always says true",
        "Expected: a lost lease",
        table ->
            new TableStore(table) {
              @Override
              public boolean renew(String name, String owner, Duration lease) {
                super.renew(name, owner, lease);
                return true;
              }
            });
    fails(
        Rule.L4,
        "a lock that lapses early",
        "Expected: (busy, because the holder|true, because that owner)",
        table ->
            new TableStore(table) {
              @Override
              protected long renewedEnd(Row row, Duration lease) {
                return now() + lease.toMillis() / 2;
              }
            });
    fails(
        Rule.L5,
        "a waiter that cannot leave",
        "the waiter has gone",
        table ->
            new QueueStore(table) {
              @Override
              protected void leave(String name, String owner) {}
            });
  }

  private void abilities() {
    fails(
        Rule.Q1,
        "a stack for a queue",
        "Expected: busy, because .mia. is first in line",
        table ->
            new QueueStore(table) {
              @Override
              protected void enqueue(QueuePlace place) {
                if (!queue(place.name).contains(place)) {
                  queue(place.name).add(0, place);
                }
              }
            });
    fails(
        Rule.Q1,
        "a place that moves back with each request",
        "Expected: busy, because .mia. is first in line",
        table ->
            new QueueStore(table) {
              @Override
              protected void enqueue(QueuePlace place) {
                queue(place.name).remove(place);
                super.enqueue(place);
              }
            });
    fails(
        Rule.Q1,
        "a newcomer who takes a lapsed lock",
        "Expected: busy.*newcomer",
        table ->
            new QueueStore(table) {
              @Override
              protected void handOver(String name) {
                if (!table.rows.containsKey(name)) {
                  super.handOver(name);
                }
              }
            });
    fails(
        Rule.Q2,
        "a waiter that cannot leave",
        "the waiter ahead of it has left",
        table ->
            new QueueStore(table) {
              @Override
              protected void leave(String name, String owner) {}
            });
    fails(
        Rule.Q2,
        "a whole lease for a silent waiter",
        "Expected: granted within 10,000 ms",
        table ->
            new QueueStore(table) {
              @Override
              protected Duration grantLength(QueuePlace place) {
                return place.lease;
              }
            });
    fails(
        Rule.Q3,
        "a grant that echoes the first stamp",
        "Expected: the stamp of the waiter.s latest request",
        table ->
            new QueueStore(table) {
              @Override
              protected void announce(QueuePlace place, long token, Duration lasts) {
                place.listener.granted(place.firstStamp, token, lasts);
              }
            });
    fails(
        Rule.Q3,
        "a grant that every waiter hears",
        "Expected: no grant for",
        table ->
            new QueueStore(table) {
              @Override
              protected void announce(QueuePlace place, long token, Duration lasts) {
                super.announce(place, token, lasts);
                queue(place.name).forEach(other -> super.announce(other, token, lasts));
              }
            });
    fails(
        Rule.I1,
        "an inspection that shows lapsed holders",
        "Expected: nobody",
        table ->
            new QueueStore(table) {
              @Override
              public Optional<Holder> holder(String name) {
                synchronized (table) {
                  return Optional.ofNullable(table.rows.get(name))
                      .map(row -> Holder.of(row.owner(), Duration.ofMillis(row.ends() - now())));
                }
              }
            });
    fails(
        Rule.I1,
        "a remaining time in the wrong unit",
        "Expected: a remaining time from",
        table ->
            new QueueStore(table) {
              @Override
              public Optional<Holder> holder(String name) {
                return super.holder(name)
                    .map(
                        holder ->
                            Holder.of(
                                holder.owner(), holder.remaining().orElseThrow().dividedBy(1000)));
              }
            });
    fails(
        Rule.B1,
        "one lease for the whole batch",
        "in one batch.*Expected: (busy|granted|true)",
        table ->
            new QueueStore(table) {
              @Override
              public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
                return super.renewAll(
                    renewals.stream()
                        .map(each -> Renewal.of(each.name(), each.owner(), renewals.get(0).lease()))
                        .toList());
              }
            });
    fails(
        Rule.B1,
        "one answer for the whole batch",
        "Expected: true",
        table ->
            new QueueStore(table) {
              @Override
              public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
                boolean all = super.renewAll(renewals).stream().allMatch(CompletableFuture::join);
                return Collections.nCopies(renewals.size(), CompletableFuture.completedFuture(all));
              }
            });
  }

  private void fails(Rule rule, String flaw, String pattern, Function<Table, LockStore> stores) {
    verdicts.fails(rule, flaw, TestProvider.serve(stores), pattern);
  }

  private static Function<Table, LockStore> names(UnaryOperator<String> stored) {
    return table ->
        new TableStore(table) {
          @Override
          protected String key(String name) {
            return stored.apply(name);
          }
        };
  }

  private static Function<Table, LockStore> owners(BiPredicate<String, String> alike) {
    return table ->
        new TableStore(table) {
          @Override
          protected boolean same(String holder, String owner) {
            return alike.test(holder, owner);
          }
        };
  }

  private static Function<Table, LockStore> leases(LongUnaryOperator stored) {
    return table ->
        new TableStore(table) {
          @Override
          protected long end(Duration lease) {
            return super.end(Duration.ofMillis(stored.applyAsLong(lease.toMillis())));
          }
        };
  }

  private static String cut(String text, int length) {
    return text.substring(0, Math.min(length, text.length()));
  }

  private static void later(Duration delay, Table table, Runnable change) {
    CompletableFuture.delayedExecutor(delay.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(
            () -> {
              synchronized (table) {
                change.run();
              }
            });
  }

  private static final class CheckThenWrite extends TableStore {
    CheckThenWrite(Table table) {
      super(table);
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      synchronized (table) {
        if (live(name) != null) {
          return super.tryAcquire(name, owner, lease);
        }
      }
      LockSupport.parkNanos(WINDOW);
      synchronized (table) {
        return grant(name, owner, lease);
      }
    }
  }

  /** Keeps the end of a lease as a time without a zone. */
  private static final class LocalTimeStore extends TableStore {
    private final Supplier<ZoneId> zone;

    LocalTimeStore(Table table, Supplier<ZoneId> zone) {
      super(table);
      this.zone = zone;
    }

    @Override
    protected long end(Duration lease) {
      return super.end(lease) + offset();
    }

    @Override
    protected Row live(String name) {
      Row row = table.rows.get(name);
      return row != null && row.ends() > now() + offset() ? row : null;
    }

    private long offset() {
      return 1000L * zone.get().getRules().getOffset(Instant.now()).getTotalSeconds();
    }
  }

  /** Every answer is right, but some acquires that meet another on their name throw. */
  private static final class SerializationErrors extends TableStore {
    private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

    private final AtomicInteger conflicts = new AtomicInteger();

    SerializationErrors(Table table) {
      super(table);
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease) {
      if (IN_USE.add(name)) {
        LockSupport.parkNanos(WINDOW);
        IN_USE.remove(name);
      } else if (conflicts.incrementAndGet() % 10 == 0) {
        throw new StoreUnavailableException("could not serialize access", null);
      }
      return super.tryAcquire(name, owner, lease);
    }
  }
}
