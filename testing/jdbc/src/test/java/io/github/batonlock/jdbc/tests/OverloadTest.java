package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;

/** More calls than a few connections on a slow link can answer within the timeout. */
class OverloadTest extends SqlFixture {
  @OnEachDatabase
  @Tag("long")
  void aCrowdOfCallersStillGetsLocksAndCostsNoLease(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    FaultProxy proxy = closing(FaultProxy.to(server));
    Locks locks = locks(store(server.url(proxy.port()) + "&timeout=2s"));
    Duration lease = ofSeconds(5);
    List<Lease> held =
        IntStream.range(0, 200)
            .mapToObj(i -> take(locks.lock("held" + i).withLease(lease)))
            .toList();
    proxy.addLatency(ofMillis(50));
    AtomicInteger names = new AtomicInteger();
    AtomicInteger runs = new AtomicInteger();
    AtomicInteger failures = new AtomicInteger();
    AtomicBoolean over = new AtomicBoolean();
    Callable<?> caller =
        () -> {
          while (!over.get()) {
            try {
              locks.lock("job" + names.incrementAndGet()).runIfFree(job -> runs.incrementAndGet());
            } catch (StoreUnavailableException e) {
              failures.incrementAndGet();
            }
          }
          return null;
        };
    closing(() -> proxy.addLatency(Duration.ZERO));
    closing(() -> over.set(true));
    for (int i = 0; i < 400; i++) {
      var unused = inBackground(caller);
    }

    Thread.sleep(lease.toMillis());
    int before = runs.get();

    await().until(() -> runs.get() > before + 30);
    assertThat(failures).as("calls that the overload turned away").hasPositiveValue();
    assertThat(held).allMatch(Lease::isValid);
  }

  @OnEachDatabase
  @Tag("long")
  void callersThatCancelSoonStillGetLocks(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    FaultProxy proxy = closing(FaultProxy.to(server));
    Locks locks = locks(store(server.url(proxy.port())));
    take(locks.lock("warm"));
    proxy.addLatency(ofMillis(40));
    AtomicInteger names = new AtomicInteger();
    AtomicInteger grants = new AtomicInteger();
    Callable<?> caller =
        () -> {
          while (true) { // Until the test ends and interrupts it.
            var wait = locks.lock("job" + names.incrementAndGet()).acquireAsync(PATIENCE);
            var unused = wait.thenCompose(Lease::releaseAsync).thenRun(grants::incrementAndGet);
            try {
              Thread.sleep(300);
            } finally {
              wait.cancel(false);
            }
          }
        };
    for (int i = 0; i < 100; i++) {
      var unused = inBackground(caller);
      Thread.sleep(3);
    }

    await().until(() -> names.get() > 1_000);
    int before = grants.get();

    await().until(() -> grants.get() > before + 30);
  }

  @OnEachDatabase
  void statementsWhoseCallersHaveGoneDoNotPileUpInTheServer(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url() + "&timeout=600ms");
    await()
        .ignoreExceptionsInstanceOf(StoreUnavailableException.class)
        .until(() -> take(store, "job", "a") > 0);
    openTransaction(server, lockRow("job"));

    race(
        8,
        i -> {
          for (int call = 0; call < 4; call++) {
            assertThatThrownBy(() -> store.renew("job", "a", LONG_LEASE))
                .isInstanceOf(StoreUnavailableException.class);
          }
          return i;
        });

    await().until(() -> running(server) == 0);
  }
}
