package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.annotation.Propagation.NESTED;
import static org.springframework.transaction.annotation.Propagation.NOT_SUPPORTED;
import static org.springframework.transaction.annotation.Propagation.REQUIRED;
import static org.springframework.transaction.annotation.Propagation.REQUIRES_NEW;
import static org.springframework.transaction.support.AbstractPlatformTransactionManager.SYNCHRONIZATION_ALWAYS;
import static org.springframework.transaction.support.AbstractPlatformTransactionManager.SYNCHRONIZATION_NEVER;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** Transactions on two databases, one inside the other, with synchronization and without. */
@ParameterizedClass
@ValueSource(ints = {SYNCHRONIZATION_ALWAYS, SYNCHRONIZATION_NEVER})
class TwoManagersTest {
  private static final JdbcTransactionManager A = manager("a");
  private static final JdbcTransactionManager B = manager("b");
  private static final JdbcTemplate ON_A = new JdbcTemplate(A.getDataSource());

  @AutoClose
  private static final ConfigurableApplicationContext APP =
      Apps.inMemory(Managers.class, Service.class);

  private final Service service = APP.getBean(Service.class);
  private final Probe probe = new Probe(APP.getBean(Locks.class));

  @Parameter int synchronization;

  @EnableTransactionManagement
  static class Managers {
    @Bean
    @Primary
    JdbcTransactionManager a() {
      return A;
    }

    /** Registered so that no post-processor sees it. */
    @Bean
    static BeanFactoryPostProcessor registersB() {
      return beans -> beans.registerSingleton("b", B);
    }
  }

  static class Service {
    @Locked(name = "job", lease = "2s")
    @Transactional("a")
    Lease joinA() {
      ON_A.update("insert into entry values (1)");
      return CurrentLease.get();
    }

    @Locked("job")
    @Transactional(propagation = REQUIRES_NEW)
    void newOnA() {}

    @Locked("job")
    @Transactional(transactionManager = "b", propagation = REQUIRES_NEW)
    void newOnB() {}

    @Locked("job")
    @Transactional(transactionManager = "b", propagation = NOT_SUPPORTED)
    void outsideB() {}
  }

  @BeforeEach
  void setUp() {
    A.setTransactionSynchronization(synchronization);
    B.setTransactionSynchronization(synchronization);
    ON_A.execute("drop table if exists entry; create table entry (id int)");
  }

  @AfterEach
  void nothingIsLeftHeld() {
    assertHeld(false);
  }

  @Test
  void theLockOutlastsTheCallersTransaction() {
    assertHeldUntilEndOf(A, service::joinA);
  }

  @Test
  void theLockOutlastsAnOuterTransactionThatTheMethodJoins() {
    assertHeldUntilEndOf(A, () -> in(B, REQUIRED, service::joinA));
    assertHeldUntilEndOf(B, () -> in(A, REQUIRED, service::joinA));
  }

  @Test
  void theLockOutlastsASavepoint() {
    assertHeldUntilEndOf(A, () -> in(A, NESTED, service::joinA));
  }

  @Test
  void suspendingOneManagerLeavesTheOthersTransactionItsShare() {
    assertHeldUntilEndOf(A, service::newOnB);
    assertHeldUntilEndOf(A, service::outsideB);
    assertHeldUntilEndOf(B, service::newOnA);
  }

  @Test
  void aTransactionThatTheMethodSuspendsGetsNoShare() {
    assertFreeBeforeEndOf(A, service::newOnA);
    assertFreeBeforeEndOf(B, service::newOnB);
    assertFreeBeforeEndOf(B, service::outsideB);
    assertFreeBeforeEndOf(A, () -> assertHeldUntilEndOf(B, service::newOnA));
  }

  @Test
  void batchesInsideASuspendedTransactionReleaseOneByOne() {
    in(
        A,
        REQUIRED,
        () -> {
          for (int batch = 0; batch < 3; batch++) {
            in(A, REQUIRES_NEW, service::joinA);
            assertHeld(false);
          }
          in(A, NOT_SUPPORTED, service::joinA);
          assertHeld(false);
          service.joinA();
          assertHeld(true);
        });
  }

  @Test
  void aLossAfterTheInnerCommitStopsTheOuterOne() {
    List<Lease> taken = new ArrayList<>();
    Runnable work =
        () -> {
          in(B, REQUIRED, () -> taken.add(service.joinA()));
          probe.lose(taken.get(0));
        };

    assertThatThrownBy(() -> in(A, REQUIRED, work)).isInstanceOf(LeaseLostException.class);
    assertThat(ON_A.queryForList("select * from entry")).isEmpty();
  }

  @Test
  void aFailedCommitFreesTheLock() {
    Runnable work =
        () -> {
          service.joinA();
          ON_A.execute("shutdown");
        };
    assertThatThrownBy(() -> in(A, REQUIRED, work))
        .hasMessageContaining("Database is already closed");
  }

  @Test
  void aTransactionWhoseEndAnotherListenerHidesKeepsNoLaterLock() {
    var listeners = A.getTransactionExecutionListeners();
    List<TransactionExecutionListener> failingFirst = new ArrayList<>(listeners);
    failingFirst.add(
        0,
        new TransactionExecutionListener() {
          @Override
          public void afterCommit(TransactionExecution transaction, Throwable failure) {
            throw new IllegalStateException("failed");
          }
        });
    A.setTransactionExecutionListeners(failingFirst);
    try {
      assertThatThrownBy(() -> in(A, REQUIRED, service::joinA)).hasMessage("failed");
    } finally {
      A.setTransactionExecutionListeners(listeners);
    }
    service.newOnB();
  }

  private void assertHeldUntilEndOf(JdbcTransactionManager manager, Runnable work) {
    in(manager, REQUIRED, work, () -> assertHeld(true));
    assertHeld(false);
  }

  private void assertFreeBeforeEndOf(JdbcTransactionManager manager, Runnable work) {
    in(manager, REQUIRED, work, () -> assertHeld(false));
  }

  private void assertHeld(boolean held) {
    assertThat(probe.isHeld("job")).as("held").isEqualTo(held);
  }

  private static void in(
      JdbcTransactionManager manager, Propagation propagation, Runnable... steps) {
    TransactionTemplate template = new TransactionTemplate(manager);
    template.setPropagationBehavior(propagation.value());
    template.executeWithoutResult(status -> List.of(steps).forEach(Runnable::run));
  }

  private static JdbcTransactionManager manager(String database) {
    return new JdbcTransactionManager(
        new DriverManagerDataSource("jdbc:h2:mem:" + database + ";DB_CLOSE_DELAY=-1"));
  }
}
