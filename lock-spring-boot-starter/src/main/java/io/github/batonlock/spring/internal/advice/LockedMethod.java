package io.github.batonlock.spring.internal.advice;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.LockTimeoutException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.ReentrantView;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.DurationSetting;
import io.github.batonlock.spring.internal.LockSet;
import io.github.batonlock.spring.internal.ResultKind;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.DefaultParameterNameDiscoverer;

/** What one {@link Locked} annotation asks for, with its placeholders resolved. */
final class LockedMethod {
  /** The types that can say "skipped". A {@code Mono} or a {@code Flux} can also be empty. */
  private static final Set<String> SKIPPABLE =
      Set.of(
          "void",
          "java.lang.Void",
          "kotlin.Unit",
          "boolean",
          "java.lang.Boolean",
          "java.util.Optional");

  private static final Pattern CONCATENATION = Pattern.compile("'\\s*\\+|\\+\\s*'");
  private static final Pattern VARIABLE = Pattern.compile("#(\\p{javaJavaIdentifierPart}+)");

  private final Method method;
  private final ResultKind kind;
  private final Class<?> valueType;
  private final String name;
  private final @Nullable KeyExpression key;
  private final @Nullable KeyExpression eachKey;
  private final int limit;
  private final Duration wait;
  private final boolean skipIfBusy;
  private final @Nullable Duration lease;
  private final @Nullable Duration atLeast;
  private final @Nullable Duration atMost;
  private final boolean interruptOnLoss;

  LockedMethod(
      Method method,
      ResultKind kind,
      Class<?> valueType,
      Locked locked,
      UnaryOperator<String> resolve,
      ConfigurableBeanFactory beans) {
    this.method = method;
    this.kind = kind;
    this.valueType = valueType;
    name = resolve.apply(locked.name()).strip();
    if (name.isEmpty()) {
      throw new IllegalArgumentException("it has no name. Write @Locked(\"some-name\").");
    }
    if (isExpression(name, method)) {
      throw new IllegalArgumentException(
          "its name, " + name + ", is plain text and is not evaluated. Put the expression in key.");
    }
    if (!locked.key().isEmpty() && !locked.eachKey().isEmpty()) {
      throw new IllegalArgumentException(
          "it has both key and eachKey. For a part that all the names have, make each element a"
              + " list, as in eachKey = \"#skus.![{#tenant, #this}]\".");
    }
    key =
        locked.key().isEmpty()
            ? null
            : new KeyExpression("key", resolve.apply(locked.key()), method, beans);
    eachKey =
        locked.eachKey().isEmpty()
            ? null
            : new KeyExpression("eachKey", resolve.apply(locked.eachKey()), method, beans);
    if (locked.shared() && !locked.sharedBy().isBlank()) {
      throw new IllegalArgumentException(
          "it has both shared, which allows any number of holders, and sharedBy. Remove one.");
    }
    limit = locked.shared() ? ReentrantView.NO_LIMIT : parseLimit(resolve.apply(locked.sharedBy()));
    wait =
        Objects.requireNonNullElse(
            DurationSetting.parse("waitFor", resolve.apply(locked.waitFor())), Duration.ZERO);
    lease = DurationSetting.parse("lease", resolve.apply(locked.lease()));
    atLeast = DurationSetting.parse("holdAtLeast", resolve.apply(locked.holdAtLeast()));
    atMost = DurationSetting.parse("holdAtMost", resolve.apply(locked.holdAtMost()));
    interruptOnLoss = locked.interruptOnLoss();
    skipIfBusy = locked.skipIfBusy();
    if (interruptOnLoss && !kind.blocks()) {
      throw new IllegalArgumentException(
          "its work has no thread of its own for interruptOnLoss to interrupt. Remove that. A loss"
              + " cancels a Mono, a Flux or a coroutine; for a future, use Lease.onLost.");
    }
    boolean canBeEmpty = kind == ResultKind.MONO || kind == ResultKind.FLUX;
    if (skipIfBusy && !canBeEmpty && !SKIPPABLE.contains(valueType.getName())) {
      throw new IllegalArgumentException(
          "a skipped call would have nothing to return. With skipIfBusy, return void, boolean or"
              + " Optional, a future of one of them, a Mono or a Flux.");
    }
  }

  private static int parseLimit(String text) {
    try {
      int limit = text.isBlank() ? 1 : Integer.parseInt(text.strip());
      if (limit >= 1) {
        return limit;
      }
    } catch (NumberFormatException e) {
      // The cure is the same as for a number that is too low.
    }
    throw new IllegalArgumentException(
        "sharedBy is '"
            + text
            + "', which is not a whole number from 1 to 2147483647. For no limit, write shared = true.");
  }

  /** A name such as {@code queue#2} is not one, unless the method has a parameter of that name. */
  private static boolean isExpression(String name, Method method) {
    String[] named = new DefaultParameterNameDiscoverer().getParameterNames(method);
    List<String> parameters = named == null ? List.of() : Arrays.asList(named);
    return name.startsWith("#")
        || name.contains("#{")
        || name.contains(":#")
        || CONCATENATION.matcher(name).find()
        || VARIABLE
            .matcher(name)
            .results()
            .map(variable -> variable.group(1))
            .anyMatch(
                variable -> parameters.contains(variable) || variable.matches("[ap]\\d|root"));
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

  ResultKind kind() {
    return kind;
  }

  Duration waitFor() {
    return wait;
  }

  boolean skipsIfBusy() {
    return skipIfBusy;
  }

  LockSet locksFor(Locks locks, Object[] arguments) {
    if (eachKey == null) {
      return LockSet.of(lock(locks, key == null ? null : key.evaluate(arguments)));
    }
    return LockSet.ofEach(
        eachKey.evaluateEach(arguments).stream().map(each -> lock(locks, each)).toList());
  }

  /** Checks the name and the durations against the API's limits. Does no I/O. */
  void checkLimits(Locks locks) {
    try {
      lock(locks, null);
    } catch (IllegalArgumentException e) {
      throw refusal(method, e.getMessage());
    }
  }

  /** The value of a call that found a lock busy, without any future or publisher around it. */
  @Nullable Object busy(LockTimeoutException timeout) {
    if (!skipIfBusy) {
      throw withCure(timeout);
    }
    return skipped();
  }

  LockTimeoutException withCure(LockTimeoutException timeout) {
    return wait.isZero()
        ? new LockTimeoutException(
            timeout.name(),
            timeout.getMessage() + " To wait or to skip, set waitFor or skipIfBusy on @Locked.")
        : timeout;
  }

  @Nullable Object skipped() {
    if (kind == ResultKind.FLUX) {
      return null;
    }
    if (valueType == boolean.class || valueType == Boolean.class) {
      return false;
    }
    return valueType == Optional.class ? Optional.empty() : null;
  }

  private DistributedLock lock(Locks locks, @Nullable String keyText) {
    DistributedLock lock =
        locks.lock(keyText == null ? name : name + ":" + keyText).sharedBy(limit);
    lock = lease == null ? lock : lock.withLease(lease);
    lock = atLeast == null ? lock : lock.holdAtLeast(atLeast);
    lock = atMost == null ? lock : lock.holdAtMost(atMost);
    return interruptOnLoss ? lock.interruptOnLoss() : lock;
  }
}
