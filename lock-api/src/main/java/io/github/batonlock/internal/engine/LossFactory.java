package io.github.batonlock.internal.engine;

import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LeaseLostException.Reason;
import org.jspecify.annotations.Nullable;

/** Makes a {@link LeaseLostException}, whose constructor only the API's package can reach. */
public interface LossFactory {
  /** The hint, which may be empty, ends the message. */
  LeaseLostException create(String name, Reason reason, @Nullable Throwable cause, String hint);
}
