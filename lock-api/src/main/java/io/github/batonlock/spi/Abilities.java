package io.github.batonlock.spi;

import io.github.batonlock.internal.ForwardedAbilities;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Lets a {@link LockStore} that wraps another keep the other's abilities. */
public final class Abilities {
  private Abilities() {}

  /**
   * The answer for a wrapper's {@link LockStore#ability}. It keeps the wrapped store's queue of
   * waiters, sharing, batch renewal, inspection and listing. Their requests go straight to the
   * wrapped store, and not through the wrapper's three operations.
   *
   * <pre>{@code
   * public <T> Optional<T> ability(Class<T> type) {
   *   return Abilities.forward(this, wrapped, type, name -> tenant + ":" + name);
   * }
   * }</pre>
   *
   * @param storedName must change a name exactly as the wrapper's operations do, on any thread. If
   *     they change none, pass {@link UnaryOperator#identity}. {@link Listing#held} works only if
   *     it does no more than add a prefix.
   */
  public static <T> Optional<T> forward(
      LockStore wrapper, LockStore wrapped, Class<T> type, UnaryOperator<String> storedName) {
    return new ForwardedAbilities(wrapper, wrapped, storedName).ability(type);
  }
}
