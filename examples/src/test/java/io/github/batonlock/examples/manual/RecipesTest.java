package io.github.batonlock.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class RecipesTest {
  @AutoClose private final FakeFleet fleet = new FakeFleet();

  @Test
  void aDailyJobRunsOnceForEachDay() {
    LocalDate monday = LocalDate.of(2026, 1, 5);
    List<String> runs = new ArrayList<>();

    Recipes.oncePerDay(fleet.node(), monday, () -> runs.add("monday"));
    fleet.advance(Duration.ofHours(23));
    Recipes.oncePerDay(fleet.node(), monday, () -> runs.add("monday again"));
    Recipes.oncePerDay(fleet.node(), monday.plusDays(1), () -> runs.add("tuesday"));

    assertThat(runs).containsExactly("monday", "tuesday");
  }

  @Test
  void noMinuteHasMoreThanTenStarts() {
    List<Locks> nodes = List.of(fleet.node(), fleet.node());

    assertThat(starts(nodes, 4)).isEqualTo(4);
    fleet.advance(Duration.ofSeconds(30));
    assertThat(starts(nodes, 20)).isEqualTo(6);
    fleet.advance(Duration.ofSeconds(30));
    assertThat(starts(nodes, 20)).isEqualTo(4);
  }

  private static int starts(List<Locks> nodes, int tries) {
    AtomicInteger starts = new AtomicInteger();
    for (int i = 0; i < tries; i++) {
      Recipes.atMostTenAMinute(nodes.get(i % nodes.size()), starts::incrementAndGet);
    }
    return starts.get();
  }

  @Test
  void aFencedRowRefusesAnOvertakenHolderEvenBeforeTheNextOneWrites() throws Exception {
    try (Connection db = DriverManager.getConnection("jdbc:h2:mem:");
        Statement sql = db.createStatement()) {
      sql.execute("CREATE TABLE account (id BIGINT PRIMARY KEY, balance BIGINT, fence BIGINT)");
      sql.execute("INSERT INTO account VALUES (42, 100, 0)");
      FencedAccounts accounts = new FencedAccounts(db);
      Lease stale = fleet.node().lock("account:42").acquire();
      long staleBalance = accounts.read(42, stale);
      fleet.lose("account:42");

      try (Lease next = fleet.node().lock("account:42").acquire()) {
        long balance = accounts.read(42, next);
        assertThatIllegalStateException()
            .isThrownBy(() -> accounts.write(42, staleBalance + 1, stale));
        accounts.write(42, balance + 10, next);
      }

      assertThatIllegalStateException().isThrownBy(() -> accounts.read(42, stale));
      assertThat(accounts.balance(42)).isEqualTo(110);
    }
  }
}
