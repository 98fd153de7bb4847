package io.github.batonlock.springtests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.transaction.support.TransactionSynchronization.STATUS_ROLLED_BACK;
import static org.springframework.transaction.support.TransactionSynchronizationUtils.invokeAfterCompletion;

import io.github.batonlock.Locks;
import io.github.batonlock.spring.Locked;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A JTA timeout ends a transaction on another thread, just as its own thread re-enters. */
class ReentryRaceTest {
  static class Service {
    @Locked("job")
    void run(Runnable work) {
      work.run();
    }
  }

  @Test
  void aCallThatReentersAsTheTransactionEndsRunsUnderTheLock() throws Exception {
    try (var app = Apps.inMemory(Service.class)) {
      Service service = app.getBean(Service.class);
      Probe probe = new Probe(app.getBean(Locks.class));
      TransactionSynchronizationManager.initSynchronization();
      TransactionSynchronizationManager.setActualTransactionActive(true);
      service.run(() -> {});
      var synchronizations = TransactionSynchronizationManager.getSynchronizations();
      TransactionSynchronizationManager.clear();
      AtomicBoolean ended =
          duringNextLeaseCheck(
              probe.locks(), () -> invokeAfterCompletion(synchronizations, STATUS_ROLLED_BACK));

      service.run(
          () -> {
            assertThat(ended).isTrue();
            assertThat(probe.isHeld("job")).isTrue();
          });

      assertThat(probe.isHeld("job")).isFalse();
    }
  }

  /** The check reads the lease's clock, the only place in re-entry where a test can step in. */
  private static AtomicBoolean duringNextLeaseCheck(Locks locks, Runnable elsewhere)
      throws ReflectiveOperationException {
    Object engine = field(locks, "engine").get(locks);
    Object holdings = field(engine, "holdings").get(engine);
    Object holding =
        ((Map<?, ?>) field(holdings, "byOwner").get(holdings)).values().iterator().next();
    Field scheduler = field(holding, "scheduler");
    Thread caller = Thread.currentThread();
    AtomicBoolean done = new AtomicBoolean();
    ProxyFactory watched = new ProxyFactory(scheduler.get(holding));
    watched.addAdvice(
        (MethodInterceptor)
            call -> {
              if (Thread.currentThread().equals(caller) && !done.getAndSet(true)) {
                CompletableFuture.runAsync(elsewhere).get(30, SECONDS);
              }
              return call.proceed();
            });
    scheduler.set(holding, watched.getProxy());
    return done;
  }

  private static Field field(Object owner, String name) throws NoSuchFieldException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }
}
