package io.github.batonlock.chaos;

import io.github.batonlock.spi.Abilities;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Passes everything on, and notes what the store answered to each thread's release. */
final class WatchedStore implements LockStore {
  private static final ThreadLocal<Map<String, String>> ANSWERS =
      ThreadLocal.withInitial(HashMap::new);

  private final LockStore store;

  WatchedStore(LockStore store) {
    this.store = store;
  }

  static void forgetAnswers() {
    ANSWERS.remove();
  }

  /** "yes", "no" or "none", for the release that this thread sent since {@link #forgetAnswers}. */
  static String answerFor(Name name) {
    return ANSWERS.get().getOrDefault(name.toString(), "none");
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return store.tryAcquire(name, owner, lease);
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return store.renew(name, owner, lease);
  }

  @Override
  public boolean release(String name, String owner) {
    boolean released = store.release(name, owner);
    ANSWERS.get().put(name, released ? "yes" : "no");
    return released;
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return Abilities.forward(this, store, type, UnaryOperator.identity());
  }

  @Override
  public void close() {
    store.close();
  }
}
