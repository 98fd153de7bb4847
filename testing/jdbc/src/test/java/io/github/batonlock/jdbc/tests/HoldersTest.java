package io.github.batonlock.jdbc.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.LockStatus;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;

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
}
