package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Scheduled;

/** The examples of docs/spring.md. */
class ManualTest {
  static class Archive {
    final List<Long> tokens = new ArrayList<>();

    void writeReport(long token) {
      tokens.add(token);
    }
  }

  static class Reports {
    private final Archive archive;

    Reports(Archive archive) {
      this.archive = archive;
    }

    @Scheduled(cron = "0 0 3 * * *")
    @Locked(name = "nightly-report", skipIfBusy = true, holdAtLeast = "5m")
    public void nightlyReport() {
      archive.writeReport(CurrentLease.get().fencingToken());
    }
  }

  static class Books {
    final List<Long> tokens = new ArrayList<>();

    void debit(long account, long token) {
      tokens.add(token);
    }

    void credit(long account, long token) {
      tokens.add(token);
    }

    String statement(long account) {
      return tokens.size() + " entries";
    }
  }

  static class Teller {
    private final Books books;

    Teller(Books books) {
      this.books = books;
    }

    @Locked(name = "account", eachKey = "{#from, #to}", waitFor = "5s")
    public void transfer(long from, long to) {
      books.debit(from, CurrentLease.of("account:" + from).fencingToken());
      books.credit(to, CurrentLease.of("account:" + to).fencingToken());
    }

    @Locked(name = "account", key = "#account", shared = true, waitFor = "5s")
    public String statement(long account) {
      return books.statement(account);
    }
  }

  static class FakeLocks {
    @Bean
    FakeFleet fleet() {
      return new FakeFleet();
    }

    @Bean
    Locks locks(FakeFleet fleet) {
      return fleet.node();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"lettuce", "jedis"})
  void aTransferHasATokenForEachAccountAndAStatementSharesItsLock(String client) {
    try (var redis = RedisServer.start();
        var app =
            Apps.bare(
                Teller.class,
                Books.class,
                "baton.url=" + redis.url(),
                "baton.provider=" + client)) {
      Teller teller = app.getBean(Teller.class);

      teller.transfer(2, 1);
      teller.transfer(1, 2);

      List<Long> tokens = app.getBean(Books.class).tokens;
      assertThat(tokens.get(3)).isGreaterThan(tokens.get(0));
      assertThat(tokens.get(2)).isGreaterThan(tokens.get(1));
      try (Lease reader =
          app.getBean(Locks.class).lock("account:1").shared().tryAcquire().orElseThrow()) {
        assertThat(teller.statement(1)).isEqualTo("4 entries");
      }
    }
  }

  @Test
  void theNightlyJobRunsOnceInFiveMinutesAndFailsInAnOutage() {
    try (var app = Apps.bare(Reports.class, Archive.class, FakeLocks.class)) {
      Reports reports = app.getBean(Reports.class);
      FakeFleet fleet = app.getBean(FakeFleet.class);

      reports.nightlyReport();
      reports.nightlyReport();
      fleet.advance(Duration.ofMinutes(6));
      reports.nightlyReport();
      assertThat(app.getBean(Archive.class).tokens).hasSize(2).isSorted().doesNotHaveDuplicates();

      fleet.fail();
      assertThatThrownBy(reports::nightlyReport).isInstanceOf(LockStoreException.class);
      fleet.recover();
    }
  }
}
