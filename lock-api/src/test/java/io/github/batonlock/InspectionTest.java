package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.sim.Request.Kind.ACQUIRE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.SimulatedStore;
import io.github.batonlock.spi.Attempt;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InspectionTest extends SimulatedTest {
  private final SimulatedStore operator = client("O").withInspection();
  private final DistributedLock inspected = open(operator).lock("job");

  @Test
  void aFreeLockHasNoHolder() {
    assertThat(inspected.holder()).isEmpty();
  }

  @Test
  void theHolderTellsWhoAskedWhenAndForHowMuchLonger() {
    Locks billing = Locks.builder().store(client("B")).label(" billing/eu ").build();
    Instant before = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    node.start("pool 1", () -> take(billing.lock("job"))).join();
    world.sleep(ofSeconds(4));

    Holder holder = inspected.holder().orElseThrow();
    assertThat(holder.owner())
        .startsWith("billing_eu/")
        .contains("/" + ProcessHandle.current().pid() + "/pool_1/");
    assertThat(holder.askedAt().orElseThrow()).isBetween(before, Instant.now());
    assertThat(holder.remaining().orElseThrow()).isBetween(ofMillis(25_990), ofSeconds(26));
  }

  @Test
  void ownerIdsAreDistinctShortAndAsciiWhateverTheLabelAndThread() {
    SimulatedStore labelled = client("L");
    DistributedLock wordy =
        Locks.builder().store(labelled).label("é".repeat(64)).build().lock("job");
    node.start("线程\n".repeat(200), () -> List.of(take(wordy), wordy.tryAcquire())).join();

    assertThat(labelled.requests(ACQUIRE))
        .extracting(r -> r.owner)
        .doesNotHaveDuplicates()
        .allMatch(owner -> owner.matches("\\p{Graph}{1,255}"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "1", "a/b/c/d/not-a-time/f"})
  void aForeignHolderHasNoTime(String owner) {
    Holder holder = Holder.of(owner, null);

    assertThat(holder.askedAt()).isEmpty();
    assertThat(holder.remaining()).isEmpty();
    assertThat(holder).hasToString(owner + " (no expiry)");
  }

  /** JVMs restored from one snapshot share all else: a counter, or a part that is drawn once. */
  @Test
  void noPartOfAnOwnerIdsRandomEndIsFixed() {
    for (int i = 0; i < 50; i++) {
      take(lock).close();
    }

    List<String> ends =
        client.requests.stream().map(request -> request.owner.replaceAll(".*/", "")).toList();
    for (int i = 0; i < 16; i++) {
      int at = i;
      assertThat(ends.stream().map(end -> end.charAt(at)).distinct()).hasSizeGreaterThan(10);
    }
  }

  @Test
  void aStoreThatCannotTellThrows() {
    assertThatThrownBy(lock::holder)
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("Inspection");
  }

  @Test
  void aFailureIsNeverTakenForAFreeLock() {
    Error linkage = new NoSuchMethodError("an older client");
    operator.network =
        request -> {
          throw linkage;
        };

    assertThatThrownBy(inspected::holder).isInstanceOf(LockStoreException.class).hasCause(linkage);
    assertThatThrownBy(() -> inspected.forceRelease(Holder.of("someone", null)))
        .isInstanceOf(LockStoreException.class);
  }

  @Test
  void aForcedReleaseFreesOnlyThatHolderWhoLearnsAtItsNextRenewal() {
    Lease displaced = take(lock);
    Holder holder = inspected.holder().orElseThrow();

    assertThat(inspected.forceRelease(holder)).isTrue();
    Lease next = take(rival);
    assertThat(inspected.forceRelease(holder)).isFalse();
    world.sleep(ofSeconds(11));
    assertLost(GONE, displaced::ensureValid);
    assertThat(next.isValid()).isTrue();
  }

  @Test
  void anotherProgramsOwnerIdPutsNoControlCharacterInAMessage() {
    TrivialStore refusing =
        new TrivialStore() {
          @Override
          public Attempt tryAcquire(String name, String owner, Duration lease) {
            return Attempt.busy().heldBy("a\nb");
          }
        };

    try (Locks other = Locks.builder().store(refusing).build()) {
      assertThatThrownBy(() -> other.lock("job").acquire(Duration.ZERO))
          .hasMessage("Lock 'job' was still busy after 0 ms. It was last seen held by a\\u000ab.");
    }
    assertThat(Holder.of("a\nb", null)).hasToString("a\\u000ab (no expiry)");
    assertThat(LockStatus.of("a\u202e", List.of(), 0)).hasToString("Lock 'a\\u202e' is free");
  }
}
