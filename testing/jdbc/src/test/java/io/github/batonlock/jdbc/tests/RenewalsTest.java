package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

class RenewalsTest extends SqlFixture {
  private static final Duration A_DAY = Duration.ofDays(1);

  @OnEachDatabase
  void aLargeBatchSharesStatementsAndStillTellsWhichLeaseIsGone(SqlProduct product) {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());
    List<Renewal> renewals = hold(store, 250);
    store.release("job7", "a");

    List<Boolean> answers =
        renewAll(store, renewals).stream().map(CompletableFuture::join).toList();

    assertThat(answers).isEqualTo(IntStream.range(0, 250).mapToObj(i -> i != 7).toList());
    // The leases of one statement get the same expiry. The hundred around job7 went one by one.
    assertThat(server.number("SELECT COUNT(DISTINCT expires_at) FROM " + table))
        .isLessThanOrEqualTo(102);
  }

  @OnEachDatabase
  void aRowThatSomeoneLeftLockedCostsNoOtherLease(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=3s");
    List<Renewal> renewals = hold(store, 5);
    openTransaction(server, lockRow("job0"));

    List<CompletableFuture<Boolean>> answers = renewAll(store, renewals);

    assertThatThrownBy(answers.get(0)::join).hasCauseInstanceOf(StoreUnavailableException.class);
    assertThat(answers.subList(1, 5)).allMatch(CompletableFuture::join);
  }

  @OnEachDatabase
  void aBatchOnALockedTableGivesUpAfterAFewStatements(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=2s");
    List<Renewal> renewals = hold(store, 60);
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
