package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.LockStatus;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Sharing;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.DelayedStore;
import io.github.batonlock.tck.stores.QueueStore;
import io.github.batonlock.tck.stores.RedisLockVariant;
import io.github.batonlock.tck.stores.SharingStore;
import io.github.batonlock.tck.stores.TableStore.Table;
import io.github.batonlock.tck.stores.TestProvider;
import io.github.batonlock.tck.stores.WrappingStore;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Stores that keep the rules in awkward ways, and the stores that the broken ones are made from.
 */
class SoundProvidersTest {
  private static final Set<Rule> NETWORK = EnumSet.range(Rule.N1, Rule.N6);
  private static final Set<Rule> ABILITIES = EnumSet.range(Rule.Q1, Rule.B1);
  private static final Set<Rule> SHARING = EnumSet.range(Rule.H1, Rule.H10);
  private static final Set<Rule> SHARING_AND_MORE = EnumSet.range(Rule.H8, Rule.H10);

  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> noneRaisesAFalseAlarm() {
    String sluggish = TestProvider.serve(Sluggish::new);
    String able = TestProvider.serve(QueueStore::new);
    String server = "wrong://" + REDIS.address() + "/";
    for (Rule rule : Rule.values()) {
      if (NETWORK.contains(rule)) {
        passes(rule, "one eager connection to Redis", server + RedisLockVariant.SOUND, 0);
        doesNotApply(rule, "a store with no address", sluggish, "does not name one host and port");
        doesNotApply(
            rule,
            "a client that goes round the proxy",
            server + RedisLockVariant.CONNECTS_ELSEWHERE + "?" + REDIS.address(),
            "a proxy there does not see them");
        doesNotApply(
            rule,
            "a client that refuses the proxy",
            server + RedisLockVariant.CHECKS_THE_ADDRESS + "?" + REDIS.address(),
            "The certificate is for another host.");
      } else if (ABILITIES.contains(rule)) {
        passes(rule, "a store with every ability", able, 0);
        doesNotApply(rule, "a store with no abilities", sluggish, "the store has no ");
      } else if (SHARING.contains(rule)) {
        doesNotApply(rule, "a store that cannot share", able, "the store has no Sharing");
      } else {
        passes(rule, "a slow store that counts seconds, and tokens from 0", sluggish, 1000);
      }
    }
    passes(
        Rule.Q1, "a client that is slow to subscribe", TestProvider.serve(SlowToSubscribe::new), 0);
    sharing(server);
    return verdicts.tests();
  }

  private void sharing(String server) {
    String able = TestProvider.serve(SharingStore::new);
    String bare = TestProvider.serve(SluggishSharing::new);
    for (Rule rule : SHARING) {
      if (rule == Rule.H6) {
        passes(rule, "a hash of holders on Redis", server + RedisLockVariant.SOUND_SHARING, 0);
        doesNotApply(rule, "a store with no address", able, "does not name one host and port");
        continue;
      }
      passes(rule, "a store that shares, with every ability", able, 0);
      if (SHARING_AND_MORE.contains(rule)) {
        doesNotApply(rule, "a store that only shares", bare, "the store has no ");
      } else {
        passes(rule, "a slow store that shares, counts seconds and has no queue", bare, 1000);
      }
    }
    passes(Rule.I2, "a store that shares, with every ability", able, 0);
    passes(
        Rule.H10, "a store that wakes only the first", TestProvider.serve(WakesTheFirst::new), 0);
    doesNotApply(
        Rule.I2,
        "a store that cannot search",
        TestProvider.serve(
            table ->
                new QueueStore(table) {
                  @Override
                  public List<LockStatus> held(String prefix, int limit) {
                    throw new UnsupportedOperationException();
                  }
                }),
        "no way to search");
    passes(
        Rule.H7,
        "a wrapper that forwards abilities",
        wrapper(
            (wrapper, wrapped, type) ->
                Abilities.forward(wrapper, wrapped, type, UnaryOperator.identity())),
        0);
    doesNotApply(
        Rule.H1,
        "a wrapper that returns the Sharing of the store inside it",
        wrapper((wrapper, wrapped, type) -> wrapped.ability(type)),
        "returns from ability() does not count");
  }

  private interface WrapperAbility {
    Optional<?> of(LockStore wrapper, LockStore wrapped, Class<?> type);
  }

  private static String wrapper(WrapperAbility ability) {
    return TestProvider.serve(
        table ->
            new WrappingStore(new SharingStore(table)) {
              @Override
              public <T> Optional<T> ability(Class<T> type) {
                return ability.of(this, wrapped, type).map(type::cast);
              }
            });
  }

  private void passes(Rule rule, String provider, String url, long slack) {
    verdicts.expect(
        rule + " passes " + provider,
        () -> ExpectedVerdicts.verdict(rule, url, slack, 1),
        verdict -> assertThat(verdict).isEqualTo(new Verdict(Verdict.Status.PASS, "")));
  }

  private void doesNotApply(Rule rule, String provider, String url, String reason) {
    verdicts.expect(
        rule + " does not apply to " + provider,
        () -> ExpectedVerdicts.verdict(rule, url, 0, 1),
        verdict -> {
          assertThat(verdict.status())
              .as(verdict.detail())
              .isEqualTo(Verdict.Status.NOT_APPLICABLE);
          assertThat(verdict.detail()).contains(reason);
        });
  }

  private static long wholeSecond(long millis) {
    return (millis + 999) / 1000 * 1000;
  }

  /**
   * Like a Redis client that is still subscribing: its first requests wait a while for that and go
   * on without it, so the store takes their places for dead.
   */
  private static final class SlowToSubscribe extends QueueStore {
    private final long subscribedAt = Time.in(600);
    private final Set<QueuePlace> unheard = ConcurrentHashMap.newKeySet();

    SlowToSubscribe(Table table) {
      super(table);
    }

    @Override
    protected void beforeAsking(QueuePlace place) {
      unheard.remove(place);
      if (Time.now() < subscribedAt) {
        unheard.add(place);
        long end = Time.in(400);
        while (Time.now() < end) {
          LockSupport.parkNanos(end - Time.now());
        }
      }
    }

    @Override
    protected void enqueue(QueuePlace place) {
      if (!unheard.contains(place)) {
        super.enqueue(place);
      }
    }
  }

  /** Lets nobody in until the first place asks. */
  private static final class WakesTheFirst extends SharingStore {
    WakesTheFirst(Table table) {
      super(table);
    }

    @Override
    protected void afterLeaving(String name) {
      queue(name).stream().limit(1).forEach(first -> first.listener.wake());
    }
  }

  /**
   * Shares as a database might: it is as slow as {@link Sluggish}, gives a repeat a new token, and
   * returns nothing from {@code ability}.
   */
  private static final class SluggishSharing extends WrappingStore implements Sharing {
    SluggishSharing(Table table) {
      super(
          new SharingStore(table) {
            @Override
            protected long end(Duration lease) {
              return wholeSecond(super.end(lease));
            }

            @Override
            protected Attempt repeat(String name, Row row, Duration lease) {
              return grant(name, row.owner(), lease);
            }
          });
    }

    @Override
    public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
      return pass(() -> ((Sharing) wrapped).tryAcquire(name, owner, lease, limit));
    }

    @Override
    protected <T> T pass(Supplier<T> call) {
      return DelayedStore.delayed(Sluggish::nanosOneWay, call);
    }
  }

  /** Requests and replies take up to 10 ms, and one in fifty longer than the kit's short lease. */
  private static final class Sluggish extends DelayedStore {
    Sluggish(Table table) {
      super(table, Sluggish::nanosOneWay);
    }

    @Override
    protected long end(Duration lease) {
      return wholeSecond(super.end(lease));
    }

    @Override
    protected long nextToken(String name) {
      return table.tokens.merge(name, 1L, Long::sum) - 1;
    }

    private static long nanosOneWay() {
      Random random = ThreadLocalRandom.current();
      return Time.nanos(random.nextInt(50) == 0 ? 200 : random.nextInt(10));
    }
  }
}
