package io.github.batonlock;

import static io.github.batonlock.LeaseLostException.Reason.GONE;
import static io.github.batonlock.LeaseLostException.Reason.RELEASED;
import static io.github.batonlock.sim.Request.Kind.RELEASE;
import static io.github.batonlock.sim.Request.Kind.RENEW;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.sim.Network;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A group that has been taken, of the names "a", "b" and "job". */
class LeaseGroupTest extends SimulatedTest {
  private static final List<String> NAMES = List.of("a", "b", "job");

  private final LeaseGroup held =
      LockGroup.of(NAMES.stream().map(locks::lock).toList()).tryAcquire().orElseThrow();
  private final List<LeaseLostException> losses = new ArrayList<>();

  @Test
  void eachNameHasALeaseAndNoOtherNameHas() {
    assertThat(NAMES).allMatch(name -> held.lease(name).name().equals(name));
    assertThat(held.lease("b").fencingToken()).isNotEqualTo(held.lease("a").fencingToken());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> held.lease("c"))
        .withMessageContaining("'c'");
  }

  @Test
  void releasingOneLeaseLeavesTheGroupInvalidButNotLost() {
    held.onLost(losses::add);
    held.lease("b").close();

    assertThat(held.isValid()).isFalse();
    assertLost(RELEASED, held::ensureValid);
    assertThat(held.release()).isTrue();
    assertThat(losses).isEmpty();
    assertThat(takenNames()).isEmpty();
  }

  @Test
  void oneLossIsTheGroupsAndTheOthersAreRenewedUntilItIsClosed() {
    loseTheLock();
    world.sleep(ofMinutes(5));

    assertThat(held.isValid()).isFalse();
    assertLost(GONE, held::ensureValid);
    assertThat(takenNames()).containsExactly("a", "b");
    assertLost(GONE, held::close);
    assertThat(takenNames()).isEmpty();
    held.close();
    assertThat(held.release()).isFalse();
  }

  @Test
  void aLossIsReportedRatherThanTheReleaseOfAnEarlierName() {
    held.lease("a").close();
    loseTheLock();

    assertLost(GONE, held::ensureValid);
  }

  @Test
  void aListenerIsCalledOnceWithTheFirstLossEvenIfItComesLate() {
    held.onLost(losses::add);
    loseTheLock();
    server.delete("a");
    world.sleep(ofSeconds(11));
    assertThat(losses).singleElement().asString().contains("'job'");

    held.onLost(losses::add);
    assertThat(losses).hasSize(2);
  }

  @Test
  void aConfirmationAsksForEachNameAndFindsALossAtOnce() {
    held.confirm();
    assertThat(client.requests(RENEW)).extracting(r -> r.name).isEqualTo(NAMES);

    server.delete("b");
    assertLost(GONE, held::confirm);
  }

  @Test
  void aConfirmationThatFailsDoesNotEndTheGroup() {
    client.network = Network.DOWN;

    assertThatThrownBy(held::confirm).isInstanceOf(LockStoreException.class);
    assertThat(held.isValid()).isTrue();
  }

  @Test
  void aReleaseTakesOneRequestForEachNameTheLastFirst() {
    assertThat(held.release()).isTrue();
    held.close();

    assertThat(client.requests(RELEASE)).extracting(r -> r.name).containsExactly("job", "b", "a");
    assertThat(takenNames()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aReleaseThatFindsALockGoneSaysSo(boolean async) {
    server.delete("b");

    boolean lasted = async ? world.join(held.releaseAsync()) : held.release();
    assertThat(lasted).isFalse();
    assertThat(takenNames()).isEmpty();
  }

  @Test
  void afterOneFailedRequestTheRestAreReleasedInTheBackground() {
    client.network = Network.SILENT;
    Duration start = now();

    assertThat(held.release()).isTrue();
    assertTimeIs(start.plus(client.timeout));
    client.network = Network.HEALTHY;
    world.sleep(ofSeconds(5));
    assertThat(takenNames()).isEmpty();
  }

  @Test
  void anAsynchronousReleaseEndsTheLeasesBeforeItReturns() {
    CompletableFuture<Boolean> released = held.releaseAsync();

    assertThat(NAMES).noneMatch(name -> held.lease(name).isValid());
    assertThat(released).isNotDone();
    assertThat(world.join(released)).isTrue();
    assertThat(takenNames()).isEmpty();
  }

  @Test
  void aGroupThatWasUsedKeepsEachLocksMinimum() {
    held.close();
    LockGroup.of(locks.lock("a"), lock.holdAtLeast(ofMinutes(1)))
        .tryAcquire()
        .orElseThrow()
        .close();

    assertThat(takenNames()).containsExactly("job");
  }

  private List<String> takenNames() {
    return NAMES.stream().filter(name -> server.holder(name).isPresent()).toList();
  }
}
