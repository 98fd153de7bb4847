package com.example.plain;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.inmemory.FakeFleet;
import io.github.batonlock.reactor.ReactorLocks;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** A unit test of reactive work, on the fake. */
class FakeAndReactorTest {
  @Test
  void aMonoRunsUnderItsLockAndNotWhileAnotherHoldsIt() {
    try (FakeFleet fleet = new FakeFleet()) {
      Mono<Set<String>> heldMeanwhile =
          ReactorLocks.withLock(
              fleet.node().lock("job"),
              Duration.ZERO,
              lease -> Mono.fromSupplier(() -> fleet.held().keySet()));

      assertEquals(Set.of("job"), heldMeanwhile.block());
      fleet.hold("job");
      assertThrows(LockTimeoutException.class, heldMeanwhile::block);
    }
  }
}
