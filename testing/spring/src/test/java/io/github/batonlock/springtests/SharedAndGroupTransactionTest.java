package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Accounts.Use.EACH;
import static io.github.batonlock.springtests.Accounts.Use.ONE;
import static io.github.batonlock.springtests.Accounts.Use.READ;
import static io.github.batonlock.springtests.Outcomes.assertFailure;
import static io.github.batonlock.springtests.Outcomes.assertValue;
import static io.github.batonlock.springtests.Outcomes.resultOf;
import static io.github.batonlock.testing.Eventually.await;
import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.spring.CurrentLease;
import io.github.batonlock.spring.CurrentTransaction;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.springtests.Accounts.Kind;
import io.github.batonlock.springtests.Accounts.Use;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.reactive.TransactionalOperator;
import org.springframework.transaction.support.TransactionTemplate;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Shared locks and {@code eachKey}, in a thread's transaction and in a reactive one. */
class SharedAndGroupTransactionTest {
  private static final SlowDatabase REACTIVE = new SlowDatabase();
  private static final DriverManagerDataSource SOURCE =
      new DriverManagerDataSource("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1");
  private static final JdbcTemplate JDBC = new JdbcTemplate(SOURCE);
  private static final List<String> A = List.of("a");
  private static final List<String> A_AND_B = List.of("a", "b");

  @AutoClose private static final ConfigurableApplicationContext APP = Accounts.start(Beans.class);
  private static final FakeFleet FLEET = APP.getBean(FakeFleet.class);

  private final DistributedLock lock = APP.getBean(Locks.class).lock("account:a");

  static class Beans {
    @Bean
    DataSourceTransactionManager manager() {
      return new DataSourceTransactionManager(SOURCE);
    }

    @Bean
    TransactionalOperator operator() {
      return TransactionalOperator.create(REACTIVE);
    }

    @Locked(name = "account", key = "'a'", shared = true, waitFor = "1h")
    Mono<Lease> patientReader(Pause work) {
      return work.get().thenReturn(CurrentLease.get());
    }
  }

  enum Style {
    BLOCKING,
    MONO;

    Mono<?> call(Use use, Object ids, Supplier<Mono<?>> work) {
      return Kind.valueOf(name()).call(APP, use, ids, work);
    }

    /** Writes a row and does the work, in one transaction. */
    Mono<?> transaction(Mono<?> work) {
      if (this == MONO) {
        return APP.getBean(TransactionalOperator.class).transactional(REACTIVE.insert().then(work));
      }
      var template = new TransactionTemplate(APP.getBean(DataSourceTransactionManager.class));
      return Mono.fromCallable(
          () ->
              template.execute(
                  status -> {
                    JDBC.update("insert into entry values (1)");
                    return work.block();
                  }));
    }

    long rows() {
      return this == MONO
          ? REACTIVE.rows()
          : JDBC.queryForObject("select count(*) from entry", Long.class);
    }
  }

  @BeforeEach
  void emptyTheTables() {
    REACTIVE.reset();
    REACTIVE.mayEnd.complete(null);
    JDBC.execute("drop table if exists entry; create table entry (id int)");
  }

  @AfterEach
  void nothingIsLeftHeld() {
    await().until(() -> FLEET.held().isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void theCallersTransactionKeepsEveryNameOfGroupsThatOverlap(Style style) {
    Mono<?> work =
        style
            .call(EACH, A_AND_B, Mono::empty)
            .then(style.call(EACH, List.of("b", "c", "d"), Mono::empty))
            .then(style.call(ONE, "a", Mono::empty))
            .then(Mono.fromCallable(() -> FLEET.held().keySet()));

    assertValue(style.transaction(work))
        .isEqualTo(Set.of("account:a", "account:b", "account:c", "account:d"));
    assertThat(FLEET.held()).isEmpty();
    assertThat(style.rows()).isOne();
  }

  @ParameterizedTest
  @CsvSource({"BLOCKING, a", "BLOCKING, b", "MONO, a", "MONO, b"})
  void everyNameIsConfirmedBeforeACommit(Style style, String id) {
    Mono<?> lose = Mono.fromRunnable(() -> FLEET.loseSilently("account:" + id));

    assertFailure(style.transaction(style.call(EACH, A_AND_B, () -> lose)))
        .isInstanceOf(LeaseLostException.class);
    assertFailure(style.call(EACH, A_AND_B, () -> style.transaction(lose)))
        .isInstanceOf(LeaseLostException.class);
    assertThat(style.rows()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void anOutageDoesNotStopTheCommitOfAGroup(Style style) {
    try {
      resultOf(style.transaction(style.call(EACH, A_AND_B, () -> Mono.fromRunnable(FLEET::fail))));
    } finally {
      FLEET.recover();
      FLEET.advance(Duration.ofMinutes(1));
    }
    assertThat(style.rows()).isOne();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatHasReadCannotWrite(Style style) {
    Mono<?> work = style.call(READ, A, Mono::empty).then(style.call(ONE, "a", Mono::empty));

    assertFailure(style.transaction(work))
        .isInstanceOf(IllegalStateException.class)
        .hasMessageContaining("no upgrade");
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionThatHasWrittenStaysExclusiveThroughARead(Style style) {
    DistributedLock rival = FLEET.node().lock("account:a").shared();
    Mono<?> work =
        style
            .call(ONE, "a", Mono::empty)
            .then(style.call(READ, A, Mono::empty))
            .then(style.call(ONE, "a", () -> Mono.just(rival.tryAcquire().isPresent())));

    assertValue(style.transaction(work)).isEqualTo(false);
  }

  @Test
  void aTransactionsOwnHoldIsNeverUpgraded() {
    Mono<?> share = Mono.fromCallable(() -> CurrentTransaction.hold(lock.shared(), ZERO));
    Mono<?> own = Mono.fromCallable(() -> CurrentTransaction.hold(lock, ZERO));
    Mono<?> read = Style.BLOCKING.call(READ, A, Mono::empty);
    Mono<?> write = Style.BLOCKING.call(ONE, "a", Mono::empty);

    for (Mono<?> work : List.of(share.then(own), share.then(write), read.then(own))) {
      assertFailure(Style.BLOCKING.transaction(work)).hasMessageContaining("no upgrade");
    }
    assertValue(Style.BLOCKING.transaction(own.zipWith(share, Object::equals))).isEqualTo(true);
  }

  @Test
  void jdkViewsAndLockedMethodsShareOneHoldWithNoUpgrade() {
    Accounts.Blocking accounts = APP.getBean(Accounts.Blocking.class);
    ReadWriteLock views = lock.asJdkReadWriteLock();
    assertThatIllegalStateException()
        .isThrownBy(() -> accounts.read(A, () -> Mono.just(views.writeLock().tryLock())))
        .withMessageContaining("no upgrade");

    accounts.one("a", () -> Mono.just(views.readLock().tryLock()));
    assertThat(FLEET.node().lock("account:a").shared().tryAcquire()).isEmpty();
    views.readLock().unlock();

    assertThat(views.readLock().tryLock()).isTrue();
    assertThatIllegalStateException()
        .isThrownBy(() -> accounts.one("a", Mono::empty))
        .withMessageContaining("no upgrade");
    views.readLock().unlock();
  }

  @Test
  void readersThatDoNotWaitOverlapInAReactiveTransaction() {
    List<Pause> works = List.of(new Pause(), new Pause(), new Pause());
    Mono<?> readers =
        Flux.fromIterable(works).flatMap(work -> Style.MONO.call(READ, A, work)).then();
    var result = Style.MONO.transaction(readers).toFuture();

    works.forEach(Pause::awaitBegin);
    works.forEach(Pause::end);

    resultOf(result);
    assertThat(FLEET.held()).isEmpty();
  }

  @Test
  void aReaderThatDoesNotWaitIsNotBusyBecauseOthersInItsTransactionAwaitTheStore() {
    Pause work = new Pause();
    work.end();
    Beans beans = APP.getBean(Beans.class);
    Mono<?> readers =
        Flux.merge(
                beans.patientReader(work),
                beans.patientReader(work),
                Style.MONO.call(READ, A, () -> Mono.just("quick")))
            .count();

    // Whether the store has answered the first when the third comes is a race.
    for (int i = 0; i < 50; i++) {
      assertValue(Style.MONO.transaction(readers)).isEqualTo(3L);
    }
  }

  @Test
  void readersThatWaitInAReactiveTransactionOverlapUnderOneLease() throws Exception {
    List<Pause> works = List.of(new Pause(), new Pause(), new Pause());
    Mono<?> leases =
        Flux.fromIterable(works)
            .flatMap(APP.getBean(Beans.class)::patientReader)
            .distinct()
            .count();
    Lease writer = FLEET.hold("account:a");
    var result = Style.MONO.transaction(leases).toFuture();
    FLEET.awaitWaiters("account:a", 1);

    writer.close();
    works.forEach(Pause::awaitBegin);
    works.forEach(Pause::end);

    assertThat(resultOf(result)).isEqualTo(1L);
  }
}
