package io.github.batonlock.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.Lease;
import io.github.batonlock.LockedTask;
import io.github.batonlock.inmemory.FakeFleet;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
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
  void severalLocksAreHeldTogetherAndAllReleased() throws Exception {
    List<String> held = new ArrayList<>();

    Recipes.withAll(
        fleet.node(), new TreeSet<>(List.of("b", "a")), () -> held.addAll(fleet.held().keySet()));

    assertThat(held).containsExactlyInAnyOrder("a", "b");
    assertThat(fleet.held()).isEmpty();
  }

  @Test
  void aDeposedLeaderLeadsAgainWithAHigherToken() {
    List<Long> terms = new ArrayList<>();
    LockedTask<InterruptedException> step =
        lease -> {
          terms.add(lease.fencingToken());
          if (terms.size() == 2) {
            throw new InterruptedException();
          }
          fleet.lose("leader");
        };

    assertThatExceptionOfType(InterruptedException.class)
        .isThrownBy(() -> Recipes.lead(fleet.node(), step));

    assertThat(terms.get(1)).isGreaterThan(terms.get(0));
    assertThat(fleet.held()).isEmpty();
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
