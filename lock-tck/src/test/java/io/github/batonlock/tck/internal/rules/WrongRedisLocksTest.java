package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.stores.Pooling;
import io.github.batonlock.tck.stores.RedisLockVariant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The classic wrong locks, on a real server. */
class WrongRedisLocksTest {
  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  private final ExpectedVerdicts verdicts = new ExpectedVerdicts();

  @TestFactory
  List<DynamicTest> eachFailsTheRuleThatItBreaks() {
    fails(
        Rule.N4, RedisLockVariant.NO_TIMEOUT, "has not returned.*still hangs after.*redis.clients");
    fails(Rule.N5, RedisLockVariant.NO_RECONNECTION, "network.*Expected: a store that works again");
    fails(
        Rule.P3,
        RedisLockVariant.SETNX_WITHOUT_EXPIRY,
        "Expected: granted, because the lease of .* ended");
    fails(Rule.N1, RedisLockVariant.SETNX_THEN_EXPIRE, "goes down.*Expected: granted.*long over");
    fails(
        Rule.N1,
        RedisLockVariant.SETNX_AND_EXPIRE_IN_ONE_WRITE,
        "goes down within a request.*long over");
    fails(
        Rule.S6, RedisLockVariant.EXPIRE_EVEN_WHEN_SETNX_LOST, "-> busy.*Expected: (granted|busy)");
    fails(Rule.S2, RedisLockVariant.PLAIN_DEL, "Expected: false.*Happened: release.* -> true");
    fails(
        Rule.N2, RedisLockVariant.GET_THEN_DEL, "stalls at.*Expected: busy, because \"bob\" holds");
    fails(
        Rule.N2,
        RedisLockVariant.GET_THEN_EXPIRE,
        "starts renew.*stalls at.*Expected: (busy|granted), because.*\"bob\"");
    fails(
        Rule.S3,
        RedisLockVariant.RENEWAL_WITHOUT_OWNER_CHECK,
        "Expected: false.*Happened: renew.* -> true");
    fails(Rule.N3, RedisLockVariant.ERROR_AS_BUSY, "Expected: StoreUnavailableException.* -> busy");
    fails(
        Rule.N3,
        RedisLockVariant.ERROR_NOT_WRAPPED,
        "Expected: StoreUnavailableException.* -> threw redis.clients");
    fails(
        Rule.N6,
        RedisLockVariant.RELEASE_SENT_AGAIN,
        "at a reply.*Expected: true.*Happened: release.* -> false");
    fails(Rule.S7, RedisLockVariant.COUNTER_IN_THE_JVM, "loaded afresh.*Expected: a token above");
    fails(Rule.S7, RedisLockVariant.SET_THEN_INCR, "no order of these calls explains");
    fails(
        Rule.N3,
        RedisLockVariant.SHARED_ERROR_AS_BUSY,
        "Expected: StoreUnavailableException.*no limit. -> busy");
    fails(
        Rule.H6,
        RedisLockVariant.READER_JOINS_THEN_EXPIRES,
        "goes down.*Expected: granted.*long over");
    fails(Rule.H6, RedisLockVariant.READER_COUNTS_THEN_JOINS, "stalls at.*no order of these calls");
    fails(
        Rule.H6,
        RedisLockVariant.LAST_READER_COUNTS_THEN_DELETES,
        "starts release.*stalls at.*no order of these calls");
    fails(
        Rule.H6,
        RedisLockVariant.RETRY_TAKES_A_SECOND_PERMIT,
        "is cut.*Expected: granted as there is room");
    fails(
        Rule.N3,
        RedisLockVariant.OUTAGE_AS_PERMANENT,
        "Expected: StoreUnavailableException.* -> threw io.github.batonlock.LockStoreException");
    for (Pooling pooling : List.of(Pooling.ONE_FOR_EACH_THREAD, Pooling.GROWING_POOL)) {
      for (String traffic : List.of("", "?unreadable")) {
        String how = traffic + "#" + pooling;
        fails(Rule.N1, RedisLockVariant.SETNX_THEN_EXPIRE, how, "long over");
        fails(Rule.N2, RedisLockVariant.GET_THEN_DEL, how, "Expected: busy");
        fails(Rule.N6, RedisLockVariant.RELEASE_SENT_AGAIN, how, "Happened: release.* -> false");
      }
      fails(Rule.H6, RedisLockVariant.READER_COUNTS_THEN_JOINS, "#" + pooling, "stalls at");
    }
    return verdicts.tests();
  }

  private void fails(Rule rule, RedisLockVariant lock, String pattern) {
    fails(rule, lock, "", pattern);
  }

  private void fails(Rule rule, RedisLockVariant lock, String options, String pattern) {
    verdicts.fails(
        rule, lock + options, "wrong://" + REDIS.address() + "/" + lock + options, pattern);
  }
}
