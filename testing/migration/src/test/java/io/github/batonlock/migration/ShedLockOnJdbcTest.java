package io.github.batonlock.migration;

import static io.github.batonlock.migration.ScheduledApp.Release.BRIDGE;
import static io.github.batonlock.migration.ScheduledApp.Release.BRIDGE_WITHOUT_HOLD_AT_LEAST;
import static io.github.batonlock.migration.ScheduledApp.Release.BRIDGE_WITH_SHEDLOCK_FIRST;
import static io.github.batonlock.migration.ScheduledApp.Release.NEW;
import static io.github.batonlock.migration.ScheduledApp.Release.OLD;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.migration.ScheduledApp.Archive;
import io.github.batonlock.migration.ScheduledApp.Job;
import io.github.batonlock.migration.ScheduledApp.Release;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.testing.Fixture;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockingTaskExecutorListener;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * Each node is a Spring application of its own, and all use one PostgreSQL. The test fires their
 * jobs. It lets time pass by moving the times in both libraries' tables back, so no outcome depends
 * on the machine's speed.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ShedLockOnJdbcTest extends Fixture {
  private static final int MINUTES_BETWEEN_TICKS = 10;

  /** A deployment replaces the release on each host. */
  private record Node(Release release, int host) {}

  private final Map<Node, ConfigurableApplicationContext> applications = new HashMap<>();
  private final AtomicInteger runs = new AtomicInteger();
  private final AtomicReference<Runnable> duringNextRun = new AtomicReference<>();
  private final AtomicReference<Runnable> afterNextShedLockGrant = new AtomicReference<>();
  private SqlServer postgres;
  private HikariDataSource pool;
  private JdbcTemplate database;

  @BeforeAll
  void startDatabase() {
    postgres = SqlServer.start(SqlProduct.POSTGRESQL);
    pool = newPool();
    database = new JdbcTemplate(pool);
    database.execute(
        """
        CREATE TABLE shedlock(name VARCHAR(64) PRIMARY KEY, lock_until TIMESTAMP NOT NULL,
          locked_at TIMESTAMP NOT NULL, locked_by VARCHAR(255) NOT NULL)
        """);
    // Baton makes its table at the first call.
    assertThat(batonLockIsHeld()).isFalse();
  }

  @AfterAll
  void stopAll() {
    try (SqlServer server = postgres;
        HikariDataSource connections = pool) {
      applications.values().forEach(ConfigurableApplicationContext::close);
    }
  }

  @BeforeEach
  void startAfresh() {
    passMinutes(60);
    runs.set(0);
    duringNextRun.set(null);
    afterNextShedLockGrant.set(null);
  }

  @ParameterizedTest
  @EnumSource(names = {"BRIDGE", "BRIDGE_WITH_SHEDLOCK_FIRST"})
  void everyTickRunsOnceThroughTheMoveAndItsRollback(Release bridge) throws Exception {
    List<Node> fleet = new ArrayList<>(List.of(new Node(OLD, 0), new Node(OLD, 1)));

    for (Release next : List.of(bridge, NEW, bridge, OLD)) {
      for (int host = 0; host < fleet.size(); host++) {
        // The host's new process starts in the middle of a tick, and fires that tick too.
        Node replacement = new Node(next, host);
        assertThat(runsInOneTick(fleet.get(host), replacement, fleet.get(1 - host))).isOne();
        fleet.set(host, replacement);

        assertThat(runsInOneTick(fleet.get(0), fleet.get(1))).as("%s", fleet).isOne();
        assertThat(runsInOneTick(fleet.get(1), fleet.get(0))).as("%s", fleet).isOne();
        for (int tick = 0; tick < 10; tick++) {
          assertThat(runsWhenAllFireAtOnce(fleet)).as("%s", fleet).isOne();
        }
      }
    }
  }

  @Test
  void withoutTheBridgeOldAndNewNodesBothRunTheTick() throws Exception {
    assertThat(runsInOneTick(node(OLD), node(NEW))).isEqualTo(2);
    assertThat(runsWhenAllFireAtOnce(List.of(node(OLD), node(NEW)))).isEqualTo(2);
  }

  @Test
  void aBridgeWithoutHoldAtLeastLetsANewNodeRunTheTickAgain() {
    assertThat(runsInOneTick(node(BRIDGE_WITHOUT_HOLD_AT_LEAST), node(NEW))).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "OLD, BRIDGE",
    "BRIDGE, OLD",
    "BRIDGE, NEW",
    "NEW, BRIDGE",
  })
  void aRunThatOutlastsTheNextTickIsNotOverlapped(Release runner, Release other) {
    duringNextRun.set(
        () -> {
          for (int minute = 0; minute < MINUTES_BETWEEN_TICKS; minute++) {
            passMinutes(1);
            if (runner != OLD) {
              // The watchdog goes by the real clock, so renew in its place.
              CurrentLease.get().confirm();
            }
          }
          fire(node(other));
        });

    fire(node(runner));

    assertThat(runs).hasValue(1);
  }

  @Test
  void byDefaultBatonsLockComesFirstAndABridgeThatGetsOnlyThatRunsTheNextTick() {
    fire(node(OLD));
    passMinutes(4);
    fire(node(BRIDGE));

    assertThat(runs).hasValue(1);
    assertThat(batonLockIsHeld()).isTrue();
    passMinutes(MINUTES_BETWEEN_TICKS - 4);
    assertThat(runsInOneTick(node(BRIDGE))).isOne();
  }

  /**
   * With a job that fires more often than its minimum allows, the two locks can get out of step.
   */
  @ParameterizedTest
  @CsvSource({"OLD, BRIDGE", "NEW, BRIDGE_WITH_SHEDLOCK_FIRST"})
  void locksThatAreOutOfStepDelayOneRunByLessThanTheMinimum(Release earlier, Release bridge) {
    fire(node(earlier));
    passMinutes(4);
    List<Integer> minutesWithARun = new ArrayList<>();

    for (int minute = 4; minute < 20; minute += 3) {
      int before = runs.get();
      fire(new Node(bridge, minute % 2));
      if (runs.get() > before) {
        minutesWithARun.add(minute);
      }
      passMinutes(3);
    }

    assertThat(minutesWithARun).containsExactly(10, 16);
  }

  @Test
  void bridgesThatTakeTheLocksInDifferentOrdersCanBothSkipATick() {
    afterNextShedLockGrant.set(() -> fire(node(BRIDGE)));

    assertThat(runsInOneTick(node(BRIDGE_WITH_SHEDLOCK_FIRST))).isZero();
    assertThat(runsInOneTick(node(BRIDGE))).isOne();
  }

  @ParameterizedTest
  @CsvSource({"OLD, BRIDGE", "BRIDGE, OLD", "BRIDGE, BRIDGE"})
  void afterACrashTheJobRestsUntilLockAtMostForAsItDidBefore(Release crashed, Release survivor) {
    crashDuringARun(new Node(crashed, 1));

    // The ticks at 0, 10, 20 and 30 minutes.
    assertThat(runsInTicks(4, node(survivor))).containsExactly(0, 0, 0, 1);
  }

  @ParameterizedTest
  @CsvSource({"BRIDGE, NEW", "NEW, BRIDGE"})
  void whereOnlyBatonsLockIsInTheWayTheTickAfterACrashRuns(Release crashed, Release survivor) {
    crashDuringARun(new Node(crashed, 1));

    assertThat(runsInTicks(2, node(survivor))).containsExactly(0, 1);
  }

  @Test
  void afterABridgesCrashAnotherBridgeCanKeepNewNodesOutUntilLockAtMostFor() {
    crashDuringARun(new Node(BRIDGE, 1));

    assertThat(runsInTicks(4, node(BRIDGE), node(NEW))).containsExactly(0, 0, 0, 1);
  }

  @Test
  void aBridgeThatCannotUseBatonsTableThrowsAndLeavesTheTickToAnOldNode() {
    database.execute("REVOKE ALL ON baton_locks FROM " + SqlServer.USER);
    closing(() -> database.execute("GRANT ALL ON baton_locks TO " + SqlServer.USER));

    assertThatThrownBy(job(node(BRIDGE))::report).isInstanceOf(LockStoreException.class);
    fire(node(OLD));

    assertThat(runs).hasValue(1);
  }

  /** The nodes fire a minute apart, as if their clocks differed. Then the next tick is due. */
  private int runsInOneTick(Node... nodes) {
    int before = runs.get();
    for (Node node : nodes) {
      fire(node);
      passMinutes(1);
    }
    passMinutes(MINUTES_BETWEEN_TICKS - nodes.length);
    return runs.get() - before;
  }

  private List<Integer> runsInTicks(int ticks, Node... nodes) {
    return Collections.nCopies(ticks, nodes).stream().map(this::runsInOneTick).toList();
  }

  private int runsWhenAllFireAtOnce(List<Node> nodes) throws Exception {
    int before = runs.get();
    CyclicBarrier start = new CyclicBarrier(nodes.size());
    List<Future<?>> calls = new ArrayList<>();
    for (Node node : nodes) {
      Job job = job(node);
      calls.add(
          inBackground(
              () -> {
                start.await();
                job.report();
                return null;
              }));
    }
    for (Future<?> call : calls) {
      result(call);
    }
    passMinutes(MINUTES_BETWEEN_TICKS);
    return runs.get() - before;
  }

  /** The run stops until the test is over, so the database sees no release from it. */
  private void crashDuringARun(Node node) {
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    CompletableFuture<Void> testIsOver = new CompletableFuture<>();
    duringNextRun.set(
        () -> {
          stopped.complete(null);
          testIsOver.join();
        });
    CompletableFuture<Void> run = start(node);
    closing(
        () -> {
          testIsOver.complete(null);
          result(run.exceptionally(leaseWasLost -> null));
        });
    join(stopped);
  }

  private void fire(Node node) {
    join(start(node));
  }

  /** On a new thread, because ShedLock lets a thread that holds a name in again, on any node. */
  private CompletableFuture<Void> start(Node node) {
    return CompletableFuture.runAsync(job(node)::report, task -> new Thread(task).start());
  }

  private static void join(CompletableFuture<Void> future) {
    future.orTimeout(PATIENCE.toSeconds(), SECONDS).join();
  }

  private void passMinutes(int minutes) {
    database.execute(
        """
        UPDATE shedlock SET lock_until = lock_until - AGO, locked_at = locked_at - AGO;
        UPDATE baton_locks SET expires_at = expires_at - AGO
        """
            .replace("AGO", "interval '" + minutes + " minutes'"));
  }

  private boolean batonLockIsHeld() {
    return application(node(NEW)).getBean(Locks.class).lock("report").holder().isPresent();
  }

  private static Node node(Release release) {
    return new Node(release, 0);
  }

  private Job job(Node node) {
    return application(node).getBean(Job.class);
  }

  private ConfigurableApplicationContext application(Node node) {
    return applications.computeIfAbsent(node, this::launch);
  }

  private ConfigurableApplicationContext launch(Node node) {
    Archive archive =
        () -> {
          runs.incrementAndGet();
          runOnce(duringNextRun);
        };
    LockingTaskExecutorListener listener =
        new LockingTaskExecutorListener() {
          @Override
          public void onLockAcquired(LockConfiguration lock) {
            runOnce(afterNextShedLockGrant);
          }
        };
    SpringApplication application = new SpringApplication(node.release().sources);
    application.addInitializers(
        (GenericApplicationContext context) -> {
          context.registerBean(HikariDataSource.class, this::newPool);
          context.registerBean(Archive.class, () -> archive);
          context.registerBean(LockingTaskExecutorListener.class, () -> listener);
        });
    // No renewal comes by the real clock within this lease's first 100 seconds.
    return application.run("--baton.provider=jdbc", "--baton.timeout=20s", "--baton.lease=5m");
  }

  private HikariDataSource newPool() {
    HikariDataSource dataSource = new HikariDataSource();
    dataSource.setJdbcUrl(postgres.url());
    dataSource.setMaximumPoolSize(1);
    return dataSource;
  }

  private static void runOnce(AtomicReference<Runnable> step) {
    Runnable once = step.getAndSet(null);
    if (once != null) {
      once.run();
    }
  }
}
