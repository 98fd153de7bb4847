package io.github.batonlock.tck;

import io.github.batonlock.servers.RedisServer;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The classic wrong locks, on a real server. */
class WrongRedisLocksTest {
  private static RedisServer redis;

  private final Checks checks = new Checks();

  @BeforeAll
  static void startRedis() {
    redis = RedisServer.start();
  }

  @AfterAll
  static void stopRedis() {
    redis.close();
  }

  @TestFactory
  List<DynamicTest> eachFailsTheRuleThatItBreaks() {
    fails(Rule.N4, RedisLock.NO_TIMEOUT, "has not returned.*still hangs after.*redis.clients");
    fails(Rule.N5, RedisLock.NO_RECONNECTION, "network.*Expected: a store that works again");
    fails(
        Rule.P3,
        RedisLock.SETNX_WITHOUT_EXPIRY,
        "Expected: granted, because the lease of .* ended");
    fails(Rule.N1, RedisLock.SETNX_THEN_EXPIRE, "goes down.*Expected: granted.*long over");
    fails(
        Rule.N1, RedisLock.SETNX_AND_EXPIRE_IN_ONE_WRITE, "goes down within a request.*long over");
    fails(Rule.S6, RedisLock.EXPIRE_EVEN_WHEN_SETNX_LOST, "-> busy.*Expected: (granted|busy)");
    fails(Rule.S2, RedisLock.PLAIN_DEL, "Expected: false.*Happened: release.* -> true");
    fails(Rule.N2, RedisLock.GET_THEN_DEL, "stalls at.*Expected: busy, because \"bob\" holds");
    fails(
        Rule.N2,
        RedisLock.GET_THEN_EXPIRE,
        "starts renew.*stalls at.*Expected: (busy|granted), because.*\"bob\"");
    fails(
        Rule.S3,
        RedisLock.RENEWAL_WITHOUT_OWNER_CHECK,
        "Expected: false.*Happened: renew.* -> true");
    fails(Rule.N3, RedisLock.ERROR_AS_BUSY, "Expected: LockStoreException.* -> busy");
    fails(
        Rule.N3,
        RedisLock.ERROR_NOT_WRAPPED,
        "Expected: LockStoreException.* -> threw redis.clients");
    fails(
        Rule.N6,
        RedisLock.RELEASE_SENT_AGAIN,
        "at a reply.*Expected: true.*Happened: release.* -> false");
    fails(Rule.S7, RedisLock.COUNTER_IN_THE_JVM, "loaded afresh.*Expected: a token above");
    fails(Rule.S7, RedisLock.SET_THEN_INCR, "no order of these calls explains");
    return checks.tests();
  }

  private void fails(Rule rule, RedisLock lock, String pattern) {
    checks.fails(rule, lock.name(), "wrong://" + redis.address() + "/" + lock, pattern);
  }
}
