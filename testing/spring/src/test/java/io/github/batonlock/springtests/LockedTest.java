package io.github.batonlock.springtests;

import static io.github.batonlock.testing.Eventually.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.Locked;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

class LockedTest {
  private static ConfigurableApplicationContext app;
  private static Jobs jobs;
  private static Probe probe;

  static class Jobs {
    @Locked(name = "job", lease = "2s")
    <T> T run(Callable<T> work) throws Exception {
      return work.call();
    }

    @Locked("${jobs.other}")
    <T> T other(Callable<T> work) throws Exception {
      return work.call();
    }

    @Locked(name = "job", waitFor = "1 minute")
    String patient() {
      return "ran";
    }

    @Locked(name = "job", waitFor = "1m")
    void interruptible() throws InterruptedException {}

    @Locked(name = "job", waitFor = "${jobs.wait:20ms}")
    void brief() {}

    @Locked(name = "job", skipIfBusy = true)
    void skipVoid(Runnable work) {
      work.run();
    }

    @Locked(name = "job", skipIfBusy = true)
    boolean skipBoolean() {
      return true;
    }

    @Locked(name = "job", skipIfBusy = true)
    Optional<String> skipOptional() {
      return Optional.of("ran");
    }

    @Locked(name = "daily", holdAtLeast = "1h")
    void daily() {}

    @Locked(name = "job", holdAtMost = "1s", interruptOnLoss = true)
    void stuck() throws InterruptedException {
      assertThat(new CountDownLatch(1).await(30, SECONDS)).isTrue();
    }
  }

  @BeforeAll
  static void start() {
    app = Apps.inMemory(Jobs.class, "jobs.other=from-a-property");
    jobs = app.getBean(Jobs.class);
    probe = new Probe(app.getBean(Locks.class));
  }

  @AfterAll
  static void stop() {
    app.close();
  }

  @AfterEach
  void nothingIsLeftHeld() {
    assertThat(probe.isHeld("job")).isFalse();
    assertThatThrownBy(CurrentLease::get).hasMessageContaining("No @Locked method is running");
  }

  @Test
  void theLockIsHeldDuringTheCall() throws Exception {
    assertThat(jobs.run(() -> probe.isHeld("job"))).isTrue();
  }

  @Test
  void theMethodsExceptionComesThroughAsItIs() {
    IOException thrown = new IOException("disk");
    assertThatThrownBy(
            () ->
                jobs.run(
                    () -> {
                      throw thrown;
                    }))
        .isSameAs(thrown);
  }

  @Test
  void aBusyLockThrows() {
    try (Lease rival = probe.take("job")) {
      assertThatThrownBy(() -> jobs.run(() -> "ran"))
          .isInstanceOf(LockTimeoutException.class)
          .hasMessageContainingAll("'job' was still busy", probe.owner("job"), "set waitFor");
      assertThatThrownBy(jobs::brief)
          .isInstanceOfSatisfying(
              LockTimeoutException.class, busy -> assertThat(busy.name()).isEqualTo("job"))
          .hasMessageContainingAll("after 20 ms", probe.owner("job"));
    }
  }

  @Test
  void aCallThatDoesNotWaitRunsOnAnInterruptedThreadAndLeavesTheFlagSet() throws Exception {
    Thread.currentThread().interrupt();
    try {
      assertThat(jobs.run(() -> Thread.currentThread().isInterrupted())).isTrue();
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void aSkippedCallLogsOneLineWithItsThreadAndTheHolder() {
    try (Lease rival = probe.take("job")) {
      assertThat(Logged.atDebug(jobs::skipBoolean))
          .filteredOn(line -> line.contains("'job'"))
          .singleElement()
          .asString()
          .contains("skipped", Thread.currentThread().getName(), probe.owner("job"));
    }
  }

  @Test
  void aNestedCallUnderALostLeaseIsNotToldToUnlock() {
    Callable<?> outer =
        () -> {
          probe.lose(CurrentLease.get());
          return jobs.run(() -> "inner");
        };
    assertThatThrownBy(() -> jobs.run(outer))
        .isInstanceOf(LeaseLostException.class)
        .hasMessageNotContaining("unlock");
  }

  @Test
  void aSkippedCallReturnsNothingFalseOrEmpty() {
    try (Lease rival = probe.take("job")) {
      jobs.skipVoid(
          () -> {
            throw new AssertionError("ran");
          });
      assertThat(jobs.skipBoolean()).isFalse();
      assertThat(jobs.skipOptional()).isEmpty();
    }
    assertThat(jobs.skipBoolean()).isTrue();
    assertThat(jobs.skipOptional()).contains("ran");
  }

  @Test
  void skippingDoesNotSwallowAnotherLocksTimeout() {
    LockTimeoutException inner = new LockTimeoutException("another lock");
    assertThatThrownBy(
            () ->
                jobs.skipVoid(
                    () -> {
                      throw inner;
                    }))
        .isSameAs(inner);
  }

  @Test
  void aWaitingCallRunsOnceTheLockIsFree() throws Exception {
    FutureTask<String> call = new FutureTask<>(jobs::patient);
    try (Lease rival = probe.take("job")) {
      Thread waiter = new Thread(call);
      waiter.start();
      await().until(() -> waiter.getState() == Thread.State.TIMED_WAITING);
      assertThat(call).isNotDone();
    }
    assertThat(call.get(30, SECONDS)).isEqualTo("ran");
  }

  @Test
  void anInterruptEndsTheWaitAndIsNeitherLostNorTakenForBusy() {
    try (Lease rival = probe.take("job")) {
      Thread.currentThread().interrupt();
      assertThatThrownBy(jobs::interruptible).isInstanceOf(InterruptedException.class);
      assertThat(Thread.interrupted()).isFalse();

      Thread.currentThread().interrupt();
      assertThatThrownBy(jobs::patient).isInstanceOf(CancellationException.class);
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @Test
  void aNestedCallReentersAndLeavesTheLockHeld() throws Exception {
    jobs.run(
        () -> {
          assertThat(jobs.run(CurrentLease::get)).isSameAs(CurrentLease.get());
          return assertThat(probe.isHeld("job")).isTrue();
        });
  }

  @Test
  void theCurrentLeaseIsThatOfTheInnermostCall() throws Exception {
    jobs.run(
        () -> {
          assertThat(jobs.other(CurrentLease::get).name()).isEqualTo("from-a-property");
          return assertThat(CurrentLease.get().name()).isEqualTo("job");
        });
  }

  @Test
  void theJdkViewAndTheAnnotationReenterEachOther() throws Exception {
    Lock view = probe.locks().lock("job").asJdkLock();
    jobs.run(
        () -> {
          assertThat(view.tryLock()).isTrue();
          view.unlock();
          return assertThat(probe.isHeld("job")).isTrue();
        });

    assertThat(view.tryLock()).isTrue();
    assertThat(jobs.run(CurrentLease::get).isValid()).isTrue();
    view.unlock();
  }

  @Test
  void anotherApplicationOnTheSameThreadDoesNotReenter() throws Exception {
    Object[] node = {Jobs.class, "jobs.other=x", "baton.url=memory:two-nodes"};
    try (var first = Apps.bare(node);
        var second = Apps.bare(node)) {
      assertThat(first.getBean(Jobs.class).run(second.getBean(Jobs.class)::skipBoolean)).isFalse();
    }
  }

  @Test
  void aLostLeaseFailsTheCallAndEveryReentry() {
    assertThatThrownBy(
            () ->
                jobs.run(
                    () -> {
                      assertThatThrownBy(() -> jobs.skipVoid(() -> probe.lose(CurrentLease.get())))
                          .isInstanceOf(LeaseLostException.class);
                      return assertThatThrownBy(() -> jobs.skipVoid(() -> fail("ran")))
                          .isInstanceOf(LeaseLostException.class);
                    }))
        .isInstanceOf(LeaseLostException.class);
    assertThat(jobs.skipBoolean()).isTrue();
  }

  @Test
  void aLossThatTheJdkViewSawFirstStillFailsTheCall() {
    Lock view = probe.locks().lock("job").asJdkLock();
    assertThatThrownBy(
            () ->
                jobs.run(
                    () -> {
                      assertThat(view.tryLock()).isTrue();
                      probe.lose(CurrentLease.get());
                      return assertThatThrownBy(view::unlock)
                          .isInstanceOf(LeaseLostException.class);
                    }))
        .isInstanceOf(LeaseLostException.class);
    assertThat(jobs.skipBoolean()).isTrue();
    assertThatThrownBy(view::unlock).isInstanceOf(IllegalMonitorStateException.class);
  }

  @Test
  void theLeaseAttributeSetsTheExpiry() throws Exception {
    assertThat(jobs.run(() -> probe.locks().lock("job").holder().orElseThrow().remaining()))
        .hasValueSatisfying(left -> assertThat(left).isLessThanOrEqualTo(Duration.ofSeconds(2)));
  }

  @Test
  void holdAtLeastOutlastsTheCall() {
    jobs.daily();
    assertThatThrownBy(jobs::daily).isInstanceOf(LockTimeoutException.class);
  }

  @Test
  void holdAtMostEndsTheLeaseAndCanInterruptTheWork() {
    assertThatThrownBy(jobs::stuck)
        .isInstanceOf(InterruptedException.class)
        .satisfies(
            thrown -> assertThat(thrown.getSuppressed()[0]).hasMessageContaining("holdAtMost"));
    await().until(() -> !probe.isHeld("job"));
  }
}
