package io.github.batonlock.spring.internal;

import org.jspecify.annotations.Nullable;

/**
 * Follows locked calls for tracing. It has no type of Micrometer's, which may be absent. No method
 * here throws, so none can leak a lock or change a call's outcome.
 */
public interface CallObserver {
  CallObserver NONE = (declaredName, locks, parent) -> Observed.NONE;

  /** Where Micrometer looks for the current observation in a Reactor context. */
  String CONTEXT_KEY = "micrometer.observation";

  /**
   * Begins to follow a call that is about to wait.
   *
   * @param parent the observation around the call; if null, it is the thread's current one
   */
  Observed start(String declaredName, LockSet locks, @Nullable Object parent);

  /** One call, from its wait to its release. Its steps may come on different threads. */
  interface Observed {
    Observed NONE = new Observed() {};

    default void acquired() {}

    default void busy() {}

    /** The caller no longer wants the result. */
    default void cancelled() {}

    /** Called exactly once. */
    default void end(@Nullable Throwable failure) {}

    /** Makes the call the parent of what this thread observes. */
    default Scope openScope() {
      return () -> {};
    }

    /** The value for {@link #CONTEXT_KEY}, if there is one. */
    default @Nullable Object observation() {
      return null;
    }
  }

  /** Has to be closed on the thread that opened it. */
  interface Scope extends AutoCloseable {
    @Override
    void close();
  }
}
