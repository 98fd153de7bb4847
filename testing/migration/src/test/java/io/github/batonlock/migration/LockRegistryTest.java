package io.github.batonlock.migration;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.Locks;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.integration.leader.event.OnFailedToAcquireMutexEvent;
import org.springframework.integration.leader.event.OnGrantedEvent;
import org.springframework.integration.leader.event.OnRevokedEvent;
import org.springframework.integration.support.leader.LockRegistryLeaderInitiator;
import org.springframework.integration.support.locks.LockRegistry;

/** Spring Integration's own code, on a registry of Baton's locks. */
class LockRegistryTest extends RedisFixture {
  @Bean
  LockRegistry<Lock> lockRegistry(Locks locks) {
    return key -> locks.lock("integration:" + key).asJdkLock();
  }

  @Test
  void executeLockedIsReentrantAndExcludesAnotherNode() throws Exception {
    LockRegistry<Lock> here = lockRegistry(batonNode());
    LockRegistry<Lock> there = lockRegistry(batonNode());

    here.executeLocked(
        "order-7",
        () -> {
          assertThat(here.executeLocked("order-7", () -> "again")).isEqualTo("again");
          assertThat(there.executeLocked("order-8", () -> "another")).isEqualTo("another");
          assertThatThrownBy(() -> there.executeLocked("order-7", Duration.ofMillis(50), () -> ""))
              .isInstanceOf(TimeoutException.class);
        });

    assertThat(there.executeLocked("order-7", () -> "afterwards")).isEqualTo("afterwards");
  }

  @Test
  void executeLockedReportsALossAndItsThreadLocksAgain() throws Exception {
    LockRegistry<Lock> registry = lockRegistry(batonNode());

    assertThatThrownBy(
            () ->
                registry.executeLocked(
                    "order-7", () -> redis.number("DEL", "lock:integration:order-7")))
        .isInstanceOf(LeaseLostException.class);

    assertThat(registry.executeLocked("order-7", () -> "again")).isEqualTo("again");
  }

  @Test
  void oneInitiatorLeadsAndAnotherTakesOverWhenItStops() {
    List<Class<?>> events = new CopyOnWriteArrayList<>();
    LockRegistryLeaderInitiator first = initiator(batonNode(), new CopyOnWriteArrayList<>());
    await().until(() -> first.getContext().isLeader());
    LockRegistryLeaderInitiator second = initiator(batonNode(), events);
    await().until(() -> events.contains(OnFailedToAcquireMutexEvent.class));
    assertThat(events).doesNotContain(OnGrantedEvent.class);

    first.stop();

    await().until(() -> second.getContext().isLeader());
    assertThat(first.getContext().isLeader()).isFalse();
  }

  @Test
  void aLeaderThatLosesItsLeaseIsRevokedAndStandsAgain() {
    List<Class<?>> events = new CopyOnWriteArrayList<>();
    Locks locks = closing(Locks.builder().url(redis.url()).lease(Duration.ofSeconds(3)).build());
    LockRegistryLeaderInitiator initiator = initiator(locks, events);
    await().until(() -> events.contains(OnGrantedEvent.class));

    redis.call("SET", "lock:integration:leader", "another-node");
    await().until(() -> events.contains(OnRevokedEvent.class));
    await().until(() -> !initiator.getContext().isLeader());

    redis.call("DEL", "lock:integration:leader");
    await().until(() -> initiator.getContext().isLeader());
  }

  private LockRegistryLeaderInitiator initiator(Locks locks, List<Class<?>> events) {
    LockRegistryLeaderInitiator initiator = new LockRegistryLeaderInitiator(lockRegistry(locks));
    initiator.setApplicationEventPublisher(event -> events.add(event.getClass()));
    initiator.setPublishFailedEvents(true);
    initiator.setHeartBeatMillis(50);
    initiator.start();
    closing(initiator::stop);
    return initiator;
  }
}
