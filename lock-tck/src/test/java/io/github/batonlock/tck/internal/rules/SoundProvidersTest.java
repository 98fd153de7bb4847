package io.github.batonlock.tck.internal.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Verdict;
import io.github.batonlock.tck.stores.DelayedStore;
import io.github.batonlock.tck.stores.QueueStore;
import io.github.batonlock.tck.stores.RedisLockVariant;
import io.github.batonlock.tck.stores.TestProvider;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Stores that keep the rules in awkward ways, and the stores that the broken ones are made from.
 */
class SoundProvidersTest {
  private static final Set<Rule> NETWORK = EnumSet.range(Rule.N1, Rule.N6);
  private static final Set<Rule> ABILITIES = EnumSet.range(Rule.Q1, Rule.B1);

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
      } else {
        passes(rule, "a slow store that counts seconds, and tokens from 0", sluggish, 1000);
      }
    }
    return verdicts.tests();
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

  /** Requests and replies take up to 10 ms, and one in fifty longer than the kit's short lease. */
  private static final class Sluggish extends DelayedStore {
    Sluggish(Table table) {
      super(table, Sluggish::nanosOneWay);
    }

    @Override
    protected long end(Duration lease) {
      return (super.end(lease) + 999) / 1000 * 1000;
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
