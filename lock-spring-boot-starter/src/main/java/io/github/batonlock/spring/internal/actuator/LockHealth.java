package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import java.util.Optional;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;

/** The health indicator, once for each Boot: version 4 moved the types to other packages. */
public final class LockHealth {
  static final String PROBE = "baton-health";

  private LockHealth() {}

  /**
   * Takes a lock, because a Redis that is full or read-only still answers a ping. A busy lock is
   * healthy too: it means that another node is probing.
   */
  private static Optional<LockStoreException> probe(Locks locks) {
    try {
      locks.lock(PROBE).tryAcquire().ifPresent(Lease::release);
      return Optional.empty();
    } catch (LockStoreException e) {
      return Optional.of(e);
    }
  }

  /** For Boot 3. */
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator")
  @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
      "baton")
  public static class Boot3 {
    @Bean
    @ConditionalOnMissingBean(name = "batonHealthIndicator")
    org.springframework.boot.actuate.health.HealthIndicator batonHealthIndicator(Locks locks) {
      return () -> {
        var health = org.springframework.boot.actuate.health.Health.up();
        probe(locks).ifPresent(health::down);
        return health.build();
      };
    }
  }

  /** For Boot 4. */
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  @org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator(
      "baton")
  public static class Boot4 {
    @Bean
    @ConditionalOnMissingBean(name = "batonHealthIndicator")
    org.springframework.boot.health.contributor.HealthIndicator batonHealthIndicator(Locks locks) {
      return () -> {
        var health = org.springframework.boot.health.contributor.Health.up();
        probe(locks).ifPresent(health::down);
        return health.build();
      };
    }
  }
}
