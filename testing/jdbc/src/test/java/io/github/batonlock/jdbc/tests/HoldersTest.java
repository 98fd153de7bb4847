package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.LockStatus;
import io.github.batonlock.jdbc.JdbcStore;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is particular to SQL in seeing locks. The kit's rule I2 has the rest. */
class HoldersTest extends SqlFixture {
  @OnEachDatabase
  void aRefusalNamesAHolderUnlessThatWouldTakeAnotherStatement(SqlProduct product) {
    LockStore store = store(Servers.shared(product).url());
    take(store, "written", "writer");
    share(store, "read", "reader", LONG_LEASE, READER);

    assertThat(store.tryAcquire("read", "rival", LONG_LEASE).holder()).contains("reader");
    assertThat(share(store, "written", "rival", LONG_LEASE, READER).holder()).contains("writer");
    assertThat(store.tryAcquire("written", "rival", LONG_LEASE).holder().orElse(null))
        .isEqualTo(product == SqlProduct.POSTGRESQL ? "writer" : null);
  }

  @OnEachDatabase
  void aRowThatSomeoneHasLockedIsListedAllTheSame(SqlProduct product) throws Exception {
    SqlServer server = Servers.shared(product);
    LockStore store = store(server.url());
    take(store, "job", "a");
    openTransaction(server, lockRow("job"));

    assertThat(locks(store).held("", 10)).extracting(LockStatus::name).containsExactly("job");
  }

  @Test
  void slowListingsLeaveConnectionsForAcquires() {
    HikariDataSource pool = pool(Servers.shared(SqlProduct.POSTGRESQL).url(), 4);
    AtomicBoolean slow = new AtomicBoolean();
    AtomicInteger stuck = new AtomicInteger();
    CompletableFuture<Void> over = new CompletableFuture<>();
    closing(() -> over.complete(null));
    LockStore store =
        closing(
            JdbcStore.of(
                lending(
                    () -> {
                      if (slow.get()) {
                        stuck.incrementAndGet();
                        over.join();
                      }
                      return pool.getConnection();
                    }),
                options.withTimeout(Duration.ofSeconds(30))));
    slow.set(true);
    List<Thread> listings =
        Stream.generate(() -> new Thread(() -> ((Listing) store).held("", 1))).limit(4).toList();
    listings.forEach(Thread::start);
    await()
        .until(
            () ->
                stuck.get() > 0
                    && listings.stream()
                        .allMatch(each -> each.getState() == Thread.State.TIMED_WAITING));
    slow.set(false);

    assertThat(take(store, "job", "a")).isPositive();
    assertThat(stuck).hasValue(1);
  }
}
