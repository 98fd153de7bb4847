package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.MARIADB;
import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RenewalsTest extends SqlFixture {
  private static final Duration A_DAY = Duration.ofDays(1);

  @OnEachDatabase
  void aLargeBatchSharesStatementsAndStillTellsWhichLeaseIsGone(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    HikariDataSource pool = pool(server.url(), 2);
    AtomicInteger calls = new AtomicInteger();
    LockStore store =
        store(
            lending(
                () -> {
                  calls.incrementAndGet();
                  return pool.getConnection();
                }));
    List<Renewal> renewals = hold(store, 250);
    store.release("job7", "a");
    calls.set(0);

    List<Boolean> answers =
        renewAll(store, renewals).stream().map(CompletableFuture::join).toList();

    assertThat(answers).isEqualTo(IntStream.range(0, 250).mapToObj(i -> i != 7).toList());
    assertThat(calls)
        .as("three statements, and three more around job7")
        .hasValueLessThanOrEqualTo(6);
  }

  @OnEachDatabase
  void aLeaseThatWasRenewedAndHasLapsedSinceIsNotReportedAsGone(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    HikariDataSource pool = pool(server.url(), 2);
    Duration brief = Duration.ofMillis(50);
    LockStore slow =
        store(
            lending(
                () -> {
                  Thread.sleep(2 * brief.toMillis());
                  return pool.getConnection();
                }));
    take(slow, "job", "a");

    List<CompletableFuture<Boolean>> answers =
        renewAll(slow, List.of(Renewal.of("job", "a", brief), Renewal.of("gone", "a", brief)));

    assertThatThrownBy(answers.get(0)::join).hasCauseInstanceOf(StoreUnavailableException.class);
  }

  @OnEachDatabase
  void aRowThatSomeoneLeftLockedCostsNoOtherLease(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());
    List<Renewal> renewals = hold(store, 5);
    openTransaction(server, lockRow("job0"));

    List<CompletableFuture<Boolean>> answers = renewAll(store, renewals);

    assertThatThrownBy(answers.get(0)::join).hasCauseInstanceOf(StoreUnavailableException.class);
    assertThat(answers.subList(1, 5)).allMatch(CompletableFuture::join);
  }

  @OnEachDatabase
  void aLeaseThatIsTwiceInABatchGetsBothAnswers(SqlProduct product) {
    LockStore store = store(Servers.shared(product).url());
    Renewal renewal = hold(store, 1).get(0);

    assertThat(renewAll(store, List.of(renewal, renewal))).allMatch(answer -> answer.getNow(false));
  }

  @Test
  void aRenewalThatLeavesTheExpiryAsItWasIsNoLoss() {
    SqlServer server = Servers.shared(MARIADB);
    LockStore store = store(server.url() + "&useAffectedRows=true");
    take(store, "job", "a");
    server.execute( // As if the next renewal hit the same microsecond.
        "CREATE SEQUENCE %s_tries".formatted(table),
        """
        CREATE TRIGGER %1$s_same BEFORE UPDATE ON %1$s FOR EACH ROW
        SET NEW.expires_at = IF(NEXTVAL(%1$s_tries) = 1, OLD.expires_at, NEW.expires_at)"""
            .formatted(table));

    assertThat(store.renew("job", "a", A_DAY)).isTrue();
  }

  /** Otherwise it could undo a renewal that was sent later, and answered sooner. */
  @OnEachDatabase
  void aStatementThatHadToWaitCountsTheLeaseFromItsWrite(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=1m");
    take(store, "renewed", "a");
    take(store, "repeated", "a");
    share(store, "shared", "a", LONG_LEASE, READER);
    Connection earlier =
        openTransaction(server, "UPDATE " + table + " SET token = token + 1 WHERE owner = 'a'");
    List<Future<?>> waiting =
        List.of(
            inBackground(() -> store.renew("renewed", "a", A_DAY)),
            inBackground(() -> store.tryAcquire("repeated", "a", A_DAY)),
            inBackground(() -> share(store, "shared", "a", A_DAY, READER)));
    await().until(() -> running(server) == 3);
    Thread.sleep(1_000);

    long freed = System.nanoTime();
    earlier.commit();

    for (Future<?> each : waiting) {
      result(each);
    }
    for (String name : List.of("renewed", "repeated", "shared")) {
      Duration left = ((Inspection) store).holder(name).orElseThrow().remaining().orElseThrow();
      assertThat(left.plus(since(freed))).as(name).isGreaterThan(A_DAY.minusMillis(100));
    }
  }

  @OnEachDatabase
  void aBatchOnALockedTableGivesUpAfterAFewStatements(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    List<Renewal> renewals = hold(store(server.url()), 60);
    LockStore store = store(server.url() + "&timeout=2s");
    openTransaction(server, "LOCK TABLE " + table + (product == POSTGRESQL ? "" : " WRITE"));

    assertThat(result(inBackground(() -> renewAll(store, renewals))))
        .allMatch(CompletableFuture::isCompletedExceptionally);
  }

  @OnEachDatabase
  @Tag("long")
  void thousandsOfLeasesAreKept(SqlProduct product) throws Exception {
    Duration lease = ofSeconds(6);
    Locks locks = locks(store(Servers.shared(product).url()));
    List<Lease> leases =
        IntStream.range(0, 3_000)
            .mapToObj(i -> take(locks.lock("job" + i).withLease(lease)))
            .toList();

    Thread.sleep(lease.toMillis());

    assertThat(leases).allMatch(Lease::isValid);
  }

  private static List<Renewal> hold(LockStore store, int count) {
    List<Renewal> renewals = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      take(store, "job" + i, "a");
      renewals.add(Renewal.of("job" + i, "a", A_DAY));
    }
    return renewals;
  }

  private static List<CompletableFuture<Boolean>> renewAll(LockStore store, List<Renewal> all) {
    return store.ability(BatchRenewal.class).orElseThrow().renewAll(all);
  }
}
