package io.github.batonlock.examples.demo;

import io.github.batonlock.inmemory.MemoryProvider;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.time.Duration;
import java.util.Optional;

/** Serves {@code broken:FLAW}: the in-memory store with one flaw. */
public final class BrokenProvider implements LockProvider {
  enum Flaw {
    GRANTS_TO_ALL,
    NEVER_EXTENDS,
    RENEWS_WHAT_IS_GONE,
    REPEATS_TOKENS
  }

  @Override
  public String name() {
    return "broken";
  }

  @Override
  public boolean supports(String url) {
    return url.startsWith("broken:");
  }

  @Override
  public LockStore open(StoreConfig config) {
    Flaw flaw = Flaw.valueOf(config.url().orElseThrow().substring("broken:".length()));
    LockStore sound = new MemoryProvider().open(StoreConfig.of("memory:broken"));
    return new LockStore() {
      @Override
      public Attempt tryAcquire(String name, String owner, Duration lease) {
        Attempt attempt = sound.tryAcquire(name, owner, lease);
        return flaw == Flaw.GRANTS_TO_ALL || (flaw == Flaw.REPEATS_TOKENS && attempt.isGranted())
            ? Attempt.granted(1)
            : attempt;
      }

      @Override
      public boolean renew(String name, String owner, Duration lease) {
        return flaw == Flaw.NEVER_EXTENDS
            || sound.renew(name, owner, lease)
            || flaw == Flaw.RENEWS_WHAT_IS_GONE;
      }

      @Override
      public boolean release(String name, String owner) {
        return sound.release(name, owner);
      }

      @Override
      public <T> Optional<T> ability(Class<T> type) {
        return type == Inspection.class ? sound.ability(type) : Optional.empty();
      }
    };
  }
}
