package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.DurationSetting;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;

/** What one {@link Locked} annotation asks for, with its placeholders resolved. */
final class LockedMethod {
  private static final List<Class<?>> SKIPPABLE =
      List.of(void.class, boolean.class, Optional.class);

  private final Method method;
  private final String name;
  private final @Nullable KeyExpression key;
  private final Duration wait;
  private final boolean skipIfBusy;
  private final @Nullable Duration lease;
  private final @Nullable Duration atLeast;
  private final @Nullable Duration atMost;
  private final boolean interruptOnLoss;

  LockedMethod(
      Method method, Locked locked, UnaryOperator<String> resolve, ConfigurableBeanFactory beans) {
    this.method = method;
    name = resolve.apply(locked.name()).strip();
    if (name.isEmpty()) {
      throw new IllegalArgumentException("it has no name. Write @Locked(\"some-name\").");
    }
    if (name.startsWith("#") || name.contains("#{") || name.contains(":#")) {
      throw new IllegalArgumentException(
          "its name, " + name + ", is plain text and is not evaluated. Put the expression in key.");
    }
    key =
        locked.key().isEmpty()
            ? null
            : new KeyExpression(resolve.apply(locked.key()), method, beans);
    wait =
        Objects.requireNonNullElse(
            DurationSetting.parse("waitFor", resolve.apply(locked.waitFor())), Duration.ZERO);
    lease = DurationSetting.parse("lease", resolve.apply(locked.lease()));
    atLeast = DurationSetting.parse("holdAtLeast", resolve.apply(locked.holdAtLeast()));
    atMost = DurationSetting.parse("holdAtMost", resolve.apply(locked.holdAtMost()));
    interruptOnLoss = locked.interruptOnLoss();
    skipIfBusy = locked.skipIfBusy();
    if (skipIfBusy && !SKIPPABLE.contains(method.getReturnType())) {
      throw new IllegalArgumentException(
          "a skipped call would have nothing to return. With skipIfBusy, return void, boolean or"
              + " Optional.");
    }
  }

  static String describe(Method method) {
    return method.getDeclaringClass().getName() + "." + method.getName() + "()";
  }

  static IllegalStateException refusal(Method method, @Nullable String reason) {
    return new IllegalStateException("@Locked cannot guard " + describe(method) + ": " + reason);
  }

  /** The name without any key. */
  String name() {
    return name;
  }

  Duration waitFor() {
    return wait;
  }

  DistributedLock lockFor(Locks locks, Object[] arguments) {
    return withTerms(locks.lock(key == null ? name : name + ":" + key.evaluate(arguments)));
  }

  /** Checks the name and the durations against the API's limits. Does no I/O. */
  void checkLimits(Locks locks) {
    try {
      withTerms(locks.lock(name));
    } catch (IllegalArgumentException e) {
      throw refusal(method, e.getMessage());
    }
  }

  /** The result of a call that found its lock busy. */
  @Nullable Object busy(DistributedLock lock) {
    if (!skipIfBusy) {
      throw new LockTimeoutException(
          wait.isZero()
              ? lock + " is busy. To wait or to skip, set waitFor or skipIfBusy on @Locked."
              : lock + " was still busy after " + wait.toMillis() + " ms.");
    }
    if (method.getReturnType() == boolean.class) {
      return false;
    }
    return method.getReturnType() == Optional.class ? Optional.empty() : null;
  }

  private DistributedLock withTerms(DistributedLock plain) {
    DistributedLock lock = lease == null ? plain : plain.withLease(lease);
    lock = atLeast == null ? lock : lock.holdAtLeast(atLeast);
    lock = atMost == null ? lock : lock.holdAtMost(atMost);
    return interruptOnLoss ? lock.interruptOnLoss() : lock;
  }
}
