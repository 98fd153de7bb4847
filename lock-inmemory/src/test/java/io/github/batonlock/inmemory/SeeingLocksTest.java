package io.github.batonlock.inmemory;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Lease;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.StoreUnavailableException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What an application learns of other nodes' locks, through the whole API and on the fake. */
class SeeingLocksTest extends FleetFixture {
  @Test
  void heldLocksAreListedInTheOrderOfTheirNames() {
    List<String> names = Stream.of("c", "a", "d", "b", "e").map("job:"::concat).toList();
    names.forEach(fleet::hold);
    fleet.hold("other");

    assertThat(b.held("job:", 10)).map(LockStatus::name).isSorted().hasSameElementsAs(names);
    assertThat(b.held("job:", 2)).hasSize(2);
    assertThat(b.held(" ", 10)).isEmpty();
  }

  @Test
  void aStatusHasEveryHolderAndTheQueue() throws Exception {
    assertThat(b.lock("job").status()).hasToString("Lock 'job' is free");
    assertThat(a.lock("job").shared().tryAcquire()).isPresent();
    assertThat(b.lock("job").shared().tryAcquire()).isPresent();
    var unused = waiter(a, FOREVER, 1);

    LockStatus status = b.lock("job").status();

    assertThat(status.holders()).hasSize(2);
    assertThat(status.queued()).isOne();
  }

  @Test
  void aPrefixThatNoNameCanHaveAndALimitBelowOneAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.held("", 0))
        .withMessageContaining("1 or more");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.held("a\n", 1))
        .withMessageContaining("U+000A");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.held("\ud83d", 1))
        .withMessageContaining("surrogate");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> a.held("x".repeat(1025), 1))
        .withMessageContaining("1,024");
  }

  @Test
  void anOutageOrAClosedLocksIsNeverAnEmptyList() {
    fleet.fail(a);
    b.close();

    assertThatThrownBy(() -> a.held("", 1)).isInstanceOf(StoreUnavailableException.class);
    assertThatThrownBy(a.lock("job")::status).isInstanceOf(StoreUnavailableException.class);
    assertThatIllegalStateException().isThrownBy(() -> b.held("", 1));
  }

  @Test
  void everyKindOfTimeoutHasTheNameAndTheHolder() {
    take(a);
    DistributedLock lock = b.lock("job");
    LockGroup group = LockGroup.of(b.lock("free"), lock);

    assertNamesTheHolder(() -> lock.acquire(ZERO));
    assertNamesTheHolder(() -> group.acquire(ZERO));
    assertNamesTheHolder(() -> timeOut(lock.acquireAsync(ofSeconds(1))));
    assertNamesTheHolder(() -> timeOut(group.acquireAsync(ofSeconds(1))));
  }

  @Test
  void aWaiterWithNoPlaceOfItsOwnNamesTheLatestHolder() {
    Lease first = take(a);
    DistributedLock lock = b.lock("job");
    List<CompletableFuture<Lease>> patient =
        Stream.generate(() -> lock.acquireAsync(FOREVER)).limit(20).toList();
    CompletableFuture<Lease> last = lock.acquireAsync(ofSeconds(1));

    first.close();
    patient.get(0).join();

    assertNamesTheHolder(() -> timeOut(last));
  }

  private void timeOut(CompletableFuture<?> wait) throws Throwable {
    fleet.advance(ofSeconds(2));
    throw wait.handle((lease, failure) -> failure).join();
  }

  private void assertNamesTheHolder(ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            LockTimeoutException.class, timeout -> assertThat(timeout.name()).isEqualTo("job"))
        .hasMessageEndingWith("held by " + fleet.held().get("job").owner() + ".");
  }
}
