package io.github.batonlock.spi;

import io.github.batonlock.Holder;
import java.util.Optional;

/** The {@linkplain LockStore#ability ability} to tell who holds a name. */
public interface Inspection {
  /**
   * The current holder, or empty if the name is free. If the name is {@linkplain Sharing shared},
   * any one of its holders, with that holder's own remaining time. Changes nothing.
   */
  Optional<Holder> holder(String name);
}
