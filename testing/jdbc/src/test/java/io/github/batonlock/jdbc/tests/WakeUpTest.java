package io.github.batonlock.jdbc.tests;

import static io.github.batonlock.servers.SqlProduct.POSTGRESQL;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.ReleaseFeed;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spi.LockStore;
import java.sql.Connection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** LISTEN and NOTIFY on PostgreSQL. */
class WakeUpTest extends SqlFixture {
  private static final String AWAITED = "awaited";

  private final SqlServer server = Servers.shared(POSTGRESQL);

  @ParameterizedTest
  @ValueSource(ints = {1, READER})
  void aReleaseWakesThoseWhoWatchThatName(int limit) {
    LockStore holder = store(server.url());
    LockStore waiter = store(pool(server.url(), 3));
    List<String> woken = new CopyOnWriteArrayList<>();
    String name = "it's \"job\" é";
    for (String each : List.of(name, "other")) {
      share(holder, each, "a", LONG_LEASE, limit);
    }
    await()
        .until(
            () -> {
              for (String each : List.of(name, "other")) {
                waiter.ability(ReleaseFeed.class).orElseThrow().watch(each, () -> woken.add(each));
              }
              return rows(server, AWAITED) == 2;
            });

    if (limit == READER) { // The row of a shared name cannot tell that it is still held.
      await().until(() -> woken.containsAll(List.of(name, "other")));
      woken.clear();
    }

    holder.release(name, "a");

    await().until(() -> woken.contains(name));
  }

  @Test
  void aReleaseThatCameBeforeTheMarkWakesTheWatcherToo() {
    LockStore store = store(server.url());
    take(store, "job", "a");
    store.release("job", "a");
    AtomicBoolean woken = new AtomicBoolean();

    store.ability(ReleaseFeed.class).orElseThrow().watch("job", () -> woken.set(true));

    await().untilTrue(woken);
    take(store, "job", "b");
    assertThat(rows(server, AWAITED)).as("after the next grant").isZero();
  }

  @Test
  void onlyTheReleaseOfAnAwaitedNameIsAnnounced() throws Exception {
    LockStore store = store(server.url());
    take(store, "unwanted", "a");
    take(store, "wanted", "a");
    Connection listening = closing(server.admin());
    execute(listening, "LISTEN " + table);
    Future<Lease> waiter = locks(store(server.url())).lock("wanted").acquireAsync(PATIENCE);
    await().until(() -> rows(server, AWAITED) == 1);

    store.release("unwanted", "a");
    store.release("wanted", "a");

    var driver = listening.unwrap(org.postgresql.PGConnection.class);
    assertThat(driver.getNotifications((int) PATIENCE.toMillis()))
        .extracting(org.postgresql.PGNotification::getParameter)
        .containsExactly("wanted");
    result(waiter).close();
  }

  @Test
  void theListenerGivesUpTheOnlyConnectionOfAPool() throws Exception {
    LockStore holder = store(server.url());
    take(holder, "job", "a");
    HikariDataSource pool = pool(server.url(), 1);
    Locks locks = locks(store(pool));
    Future<Lease> waiter = locks.lock("job").acquireAsync(PATIENCE);
    await().until(() -> rows(server, AWAITED) == 1);

    take(locks.lock("other"));
    holder.release("job", "a");

    result(waiter).close();
  }

  @Test
  void aListenerWhoseConnectionWasKilledComesBack() throws Exception {
    SqlServer own = closing(SqlServer.start(POSTGRESQL));
    take(store(own.url()), "job", "a");
    var unused = locks(store(own.url())).lock("job").acquireAsync(ofMinutes(1));
    await().until(() -> rows(own, AWAITED) == 1);

    own.killConnections();
    own.execute("UPDATE " + table + " SET awaited = false");

    await().until(() -> rows(own, AWAITED) == 1);
  }
}
