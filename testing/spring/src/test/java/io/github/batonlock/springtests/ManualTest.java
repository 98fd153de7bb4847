package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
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
