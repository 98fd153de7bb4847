package io.github.batonlock.springtests;

import static java.util.Collections.nCopies;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.CurrentTransaction;
import io.github.batonlock.spring.Locked;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.Ordered;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** On H2 and a real Redis: once with Boot's order of advice, once with transactions outermost. */
@ParameterizedClass
@CsvSource({"lettuce, false", "jedis, true"})
class TransactionTest {
  private static RedisServer redis;
  private static ConfigurableApplicationContext app;
  private static Ledger ledger;
  private static Probe probe;
  private static JdbcTemplate jdbc;
  private static TransactionTemplate transaction;

  @Parameter(0)
  String client;

  @Parameter(1)
  boolean transactionsOutermost;

  @EnableTransactionManagement(order = Ordered.HIGHEST_PRECEDENCE, proxyTargetClass = true)
  static class TransactionsOutermost {}

  static class BootsOrder {}

  /** Each method writes one row, does the given work, and returns its lease. */
  static class Ledger {
    @Locked(name = "ledger", lease = "2s")
    @Transactional
    Lease required(Runnable work) {
      return write(work);
    }

    @Locked(name = "ledger", lease = "2s")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    Lease requiresNew(Runnable work) {
      return write(work);
    }

    @Locked(name = "ledger", lease = "2s")
    Lease plain(Runnable work) {
      return write(work);
    }

    @Locked(name = "ledger", lease = "2s")
    @Transactional
    void loseThenThrowChecked() throws IOException {
      write(TransactionTest::lose);
      throw new IOException("Spring commits after a checked exception");
    }

    @Locked(name = "ledger", lease = "2s")
    void around(Runnable work) {
      work.run();
    }

    @Transactional(propagation = Propagation.REQUIRES_NEW)
    void unlockedRequiresNew() {}

    private static Lease write(Runnable work) {
      insert();
      work.run();
      return CurrentLease.get();
    }
  }

  @BeforeParameterizedClassInvocation
  static void start(String client, boolean transactionsOutermost) {
    redis = RedisServer.start();
    app =
        Apps.full(
            Ledger.class,
            transactionsOutermost ? TransactionsOutermost.class : BootsOrder.class,
            "spring.data.redis.url=" + redis.url(),
            "spring.data.redis.client-type=" + client);
    ledger = app.getBean(Ledger.class);
    probe = new Probe(app.getBean(Locks.class));
    jdbc = app.getBean(JdbcTemplate.class);
    transaction = app.getBean(TransactionTemplate.class);
    jdbc.execute("create table entry (id int)");
  }

  @AfterParameterizedClassInvocation
  static void stop() {
    app.close();
    redis.close();
  }

  @AfterEach
  void nothingIsLeftHeld() {
    jdbc.execute("delete from entry");
    assertThat(held()).isFalse();
  }

  @Test
  void theLockOutlastsTheMethodsOwnCommit() {
    List<Boolean> heldAfterCommit = new ArrayList<>();
    ledger.required(() -> afterCommit(() -> heldAfterCommit.add(held())));
    ledger.requiresNew(() -> afterCommit(() -> heldAfterCommit.add(held())));

    assertThat(heldAfterCommit).containsExactly(true, true);
    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void theLockIsTakenBeforeTheTransactionBegins() {
    try (Lease rival = probe.take("ledger")) {
      assertThatThrownBy(() -> ledger.required(() -> {}))
          .satisfies(
              busy ->
                  assertThat(Throwables.getStackTrace(busy).contains("TransactionInterceptor"))
                      .isEqualTo(transactionsOutermost));
    }
  }

  @Test
  void theLockOutlastsTheCallersCommitAndIsReenteredMeanwhile() {
    List<Boolean> heldAfterCommit = new ArrayList<>();
    inTransaction(
        () -> {
          Lease first = ledger.plain(() -> {});
          assertThat(held()).isTrue();
          assertThat(ledger.required(() -> {})).isSameAs(first);
          assertThat(ledger.requiresNew(() -> {})).isSameAs(first);
          afterCommit(() -> heldAfterCommit.add(held()));
        });

    assertThat(heldAfterCommit).containsExactly(true);
    assertThat(rows()).isEqualTo(3);
  }

  @Test
  void aFailedCallKeepsTheLockUntilTheCallerRollsBack() {
    transaction.executeWithoutResult(
        status -> {
          assertThatThrownBy(() -> ledger.required(TransactionTest::fail)).hasMessage("failed");
          assertThat(held()).isTrue();
          status.setRollbackOnly();
        });
    assertThat(rows()).isZero();
  }

  @Test
  void theMethodsOwnRollbackFreesTheLock() {
    assertThatThrownBy(() -> ledger.required(TransactionTest::fail)).hasMessage("failed");
    assertThat(rows()).isZero();
  }

  @Test
  void requiresNewHoldsTheLockForItsOwnTransactionAlone() {
    inTransaction(
        () -> {
          ledger.requiresNew(() -> {});
          assertThat(held()).isFalse();
          assertThatThrownBy(() -> ledger.requiresNew(TransactionTest::lose))
              .isInstanceOf(LeaseLostException.class);
          insert();
        });
    assertThat(rows()).isEqualTo(2);
  }

  @Test
  void aLossStopsTheMethodsOwnCommit() {
    assertRolledBack(() -> ledger.required(TransactionTest::lose));
  }

  @Test
  void aKeyThatVanishesUnnoticedStopsEveryCommit() {
    assertRolledBack(() -> ledger.required(TransactionTest::vanish));
    assertRolledBack(() -> ledger.requiresNew(TransactionTest::vanish));
    assertRolledBack(() -> inTransaction(() -> ledger.plain(TransactionTest::vanish)));
    assertRolledBack(
        () ->
            ledger.around(
                () ->
                    inTransaction(
                        () -> {
                          insert();
                          vanish();
                        })));
  }

  @Test
  void aLossAfterTheCommitGoesToTheListenersAndNotToTheCaller() {
    List<Lease> leases = new ArrayList<>();
    leases.add(ledger.required(() -> afterCommit(TransactionTest::vanish)));
    leases.add(
        ledger.required(
            () -> {
              Lease lease = CurrentLease.get();
              afterCommit(() -> probe.lose(lease));
            }));

    assertThat(rows()).isEqualTo(2);
    List<LeaseLostException> told = new ArrayList<>();
    leases.forEach(lease -> lease.onLost(told::add));
    assertThat(told).hasSize(2);
  }

  @Test
  void aCallbackThatFailsForALossAfterTheCommitDoesNotClaimARollback() {
    Runnable audit =
        () -> {
          vanish();
          ledger.requiresNew(() -> {});
        };

    assertThatThrownBy(() -> ledger.required(() -> afterCommit(audit)))
        .isInstanceOf(
            transactionsOutermost ? LeaseLostException.class : IllegalStateException.class)
        .hasNoCause();
    assertThat(rows()).isEqualTo(1);
  }

  @Test
  void anInnerCommitIsNotTakenForThatOfAMethodInItsCallersTransaction() {
    Runnable work =
        () -> {
          ledger.unlockedRequiresNew();
          lose();
        };
    transaction.executeWithoutResult(
        status -> {
          assertThatThrownBy(() -> ledger.required(work)).isInstanceOf(LeaseLostException.class);
          status.setRollbackOnly();
        });
  }

  @Test
  void aMethodWithoutATransactionOfItsOwnReportsALossAfterACommitInIt() {
    assertThatThrownBy(
            () ->
                ledger.around(
                    () -> {
                      inTransaction(TransactionTest::insert);
                      vanish();
                    }))
        .isInstanceOf(LeaseLostException.class);
    assertThat(rows()).isEqualTo(1);
  }

  @Test
  void aCommitAsksTheStoreOnceAndAReadOnlyOneDoesNot() {
    TransactionTemplate reading = new TransactionTemplate(transaction.getTransactionManager());
    reading.setReadOnly(true);
    Runnable write = () -> inTransaction(() -> ledger.required(() -> {}));
    write.run();

    long before = scriptsRun();
    write.run();
    assertThat(scriptsRun() - before).as("acquire, renew, release").isEqualTo(3);

    before = scriptsRun();
    reading.executeWithoutResult(status -> ledger.around(() -> {}));
    assertThat(scriptsRun() - before).as("acquire, release").isEqualTo(2);
  }

  @Test
  void aLockGivenToTheTransactionKeepsEveryDebit() throws Exception {
    Locks locks = probe.locks();
    jdbc.execute("create table account as select 100 as balance");
    Runnable debit =
        () -> {
          CurrentTransaction.hold(locks.lock("ledger"), Duration.ofSeconds(30));
          int balance = jdbc.queryForObject("select balance from account", Integer.class);
          jdbc.update("update account set balance = ?", balance - 1);
        };
    ExecutorService threads = Executors.newFixedThreadPool(5);
    try {
      for (var done :
          threads.invokeAll(nCopies(40, Executors.callable(() -> inTransaction(debit))))) {
        done.get();
      }
    } finally {
      threads.shutdown();
    }

    assertThat(jdbc.queryForObject("select balance from account", Integer.class)).isEqualTo(60);
  }

  @Test
  void aLockGivenToTheTransactionIsReenteredAndOutlastsTheCommit() {
    List<Boolean> heldAfterCommit = new ArrayList<>();
    inTransaction(
        () -> {
          Lease lease = holdForTransaction();
          assertThat(holdForTransaction()).isSameAs(lease);
          assertThat(ledger.required(() -> {})).isSameAs(lease);
          afterCommit(() -> heldAfterCommit.add(held()));
        });
    assertThat(heldAfterCommit).containsExactly(true);
  }

  @Test
  void aLockGivenToTheTransactionStopsItsCommitIfLostOrClosed() {
    for (Consumer<Lease> end : List.<Consumer<Lease>>of(lease -> vanish(), Lease::close)) {
      assertRolledBack(
          () ->
              inTransaction(
                  () -> {
                    insert();
                    end.accept(holdForTransaction());
                  }));
    }
  }

  @Test
  void aLockCannotBeGivenToNoTransactionOrWhileBusy() {
    assertThatThrownBy(TransactionTest::holdForTransaction)
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("no transaction");
    try (Lease rival = probe.take("ledger")) {
      assertThatThrownBy(() -> inTransaction(TransactionTest::holdForTransaction))
          .isInstanceOfSatisfying(
              LockTimeoutException.class, busy -> assertThat(busy.name()).isEqualTo("ledger"))
          .hasMessageContaining(probe.owner("ledger"));
    }
  }

  @Test
  void aLossStopsTheCommitThatFollowsACheckedException() {
    assertRolledBack(ledger::loseThenThrowChecked);
  }

  @Test
  void aLossAfterTheCallStopsTheCallersCommit() {
    assertRolledBack(() -> inTransaction(() -> probe.lose(ledger.plain(() -> {}))));
  }

  @Test
  void aCallerThatSwallowsTheLossCanNeitherRetryNorCommit() {
    assertRolledBack(
        () ->
            inTransaction(
                () -> {
                  assertThatThrownBy(() -> ledger.plain(TransactionTest::lose))
                      .isInstanceOf(LeaseLostException.class);
                  assertThatThrownBy(() -> ledger.plain(() -> {}))
                      .isInstanceOf(LeaseLostException.class);
                }));
  }

  @Test
  void aLossStopsATransactionThatTheMethodBegins() {
    assertRolledBack(
        () ->
            ledger.around(
                () ->
                    inTransaction(
                        () -> {
                          insert();
                          lose();
                        })));
  }

  @Test
  void aLossStopsTheCommitOfALockTakenJustBeforeIt() {
    TransactionSynchronization late =
        new TransactionSynchronization() {
          @Override
          public void beforeCommit(boolean readOnly) {
            probe.lose(ledger.plain(() -> {}));
          }
        };
    assertRolledBack(
        () -> inTransaction(() -> TransactionSynchronizationManager.registerSynchronization(late)));
  }

  @Test
  void aLockTakenAsTheTransactionEndsIsReleased() {
    List<Lease> taken = new ArrayList<>();
    TransactionSynchronization late =
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            ledger.around(() -> taken.add(CurrentLease.get()));
          }

          @Override
          public void afterCompletion(int status) {
            ledger.around(() -> taken.add(CurrentLease.get()));
          }
        };
    inTransaction(() -> TransactionSynchronizationManager.registerSynchronization(late));
    assertThat(taken).hasSize(2).noneMatch(Lease::isValid);
  }

  /** As JTA does on a timeout. */
  @Test
  void aTransactionThatAnotherThreadEndsFreesTheLock() throws Exception {
    TransactionSynchronizationManager.initSynchronization();
    TransactionSynchronizationManager.setActualTransactionActive(true);
    ledger.around(() -> {});
    var synchronizations = TransactionSynchronizationManager.getSynchronizations();
    TransactionSynchronizationManager.clear();
    assertThat(held()).isTrue();

    CompletableFuture.runAsync(
            () ->
                synchronizations.forEach(
                    each -> each.afterCompletion(TransactionSynchronization.STATUS_ROLLED_BACK)))
        .get(30, SECONDS);

    assertThat(held()).isFalse();
    ledger.around(() -> assertThat(held()).isTrue());
  }

  private static void assertRolledBack(ThrowingCallable call) {
    assertThatThrownBy(call).isInstanceOf(LeaseLostException.class);
    assertThat(rows()).isZero();
  }

  private static void inTransaction(Runnable work) {
    transaction.executeWithoutResult(status -> work.run());
  }

  private static void afterCommit(Runnable work) {
    TransactionSynchronizationManager.registerSynchronization(
        new TransactionSynchronization() {
          @Override
          public void afterCommit() {
            work.run();
          }
        });
  }

  private static void insert() {
    jdbc.update("insert into entry values (1)");
  }

  private static void lose() {
    probe.lose(CurrentLease.get());
  }

  private static void vanish() {
    redis.number("DEL", "lock:ledger");
  }

  private static Lease holdForTransaction() {
    return CurrentTransaction.hold(probe.locks().lock("ledger"), Duration.ZERO);
  }

  private static long scriptsRun() {
    return Pattern.compile("cmdstat_evalsha:calls=(\\d+)")
        .matcher(redis.text("INFO", "commandstats"))
        .results()
        .mapToLong(calls -> Long.parseLong(calls.group(1)))
        .sum();
  }

  private static void fail() {
    throw new IllegalStateException("failed");
  }

  private static boolean held() {
    return redis.number("EXISTS", "lock:ledger") == 1;
  }

  private static int rows() {
    return jdbc.queryForObject("select count(*) from entry", Integer.class);
  }
}
