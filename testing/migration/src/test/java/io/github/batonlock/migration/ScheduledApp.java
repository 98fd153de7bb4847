package io.github.batonlock.migration;

import io.github.batonlock.spring.BatonAutoConfiguration;
import io.github.batonlock.spring.Locked;
import javax.sql.DataSource;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.provider.jdbctemplate.JdbcTemplateLockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Scheduled;

/** The releases of an application that moves its scheduled job from ShedLock on JDBC to Baton. */
final class ScheduledApp {
  private ScheduledApp() {}

  interface Archive {
    void writeReport();
  }

  interface Job {
    void report();
  }

  static class OldJob implements Job {
    private final Archive archive;

    OldJob(Archive archive) {
      this.archive = archive;
    }

    @Override
    @Scheduled(cron = "0 */10 * * * *")
    @SchedulerLock(name = "report", lockAtLeastFor = "5m", lockAtMostFor = "25m")
    public void report() {
      archive.writeReport();
    }
  }

  static class BridgeJob implements Job {
    private final Archive archive;

    BridgeJob(Archive archive) {
      this.archive = archive;
    }

    @Override
    @Scheduled(cron = "0 */10 * * * *")
    @Locked(name = "report", skipIfBusy = true, holdAtLeast = "5m")
    @SchedulerLock(name = "report", lockAtLeastFor = "5m", lockAtMostFor = "25m")
    public void report() {
      archive.writeReport();
    }
  }

  static class NewJob implements Job {
    private final Archive archive;

    NewJob(Archive archive) {
      this.archive = archive;
    }

    @Override
    @Scheduled(cron = "0 */10 * * * *")
    @Locked(name = "report", skipIfBusy = true, holdAtLeast = "5m")
    public void report() {
      archive.writeReport();
    }
  }

  /** A mistake: it leaves the minimum to ShedLock, which new nodes do not ask. */
  static class JobWithoutHoldAtLeast implements Job {
    private final Archive archive;

    JobWithoutHoldAtLeast(Archive archive) {
      this.archive = archive;
    }

    @Override
    @Locked(name = "report", skipIfBusy = true)
    @SchedulerLock(name = "report", lockAtLeastFor = "5m", lockAtMostFor = "25m")
    public void report() {
      archive.writeReport();
    }
  }

  static class ShedLockTable {
    @Bean
    LockProvider lockProvider(DataSource dataSource) {
      return new JdbcTemplateLockProvider(
          JdbcTemplateLockProvider.Configuration.builder()
              .withJdbcTemplate(new JdbcTemplate(dataSource))
              .usingDbTime()
              .build());
    }
  }

  @EnableSchedulerLock(defaultLockAtMostFor = "25m")
  @Import(ShedLockTable.class)
  static class WithShedLock {}

  @EnableSchedulerLock(defaultLockAtMostFor = "25m", order = 0)
  @Import(ShedLockTable.class)
  static class WithShedLockFirst {}

  @ImportAutoConfiguration(BatonAutoConfiguration.class)
  static class WithBaton {}

  enum Release {
    OLD(OldJob.class, WithShedLock.class),
    BRIDGE(BridgeJob.class, WithShedLock.class, WithBaton.class),
    BRIDGE_WITH_SHEDLOCK_FIRST(BridgeJob.class, WithShedLockFirst.class, WithBaton.class),
    BRIDGE_WITHOUT_HOLD_AT_LEAST(JobWithoutHoldAtLeast.class, WithShedLock.class, WithBaton.class),
    NEW(NewJob.class, WithBaton.class);

    @SuppressWarnings("ImmutableEnumChecker") // Nothing writes to it.
    final Class<?>[] sources;

    Release(Class<?>... sources) {
      this.sources = sources;
    }
  }
}
