package io.github.batonlock.spring;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.LockTimeoutException;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Runs a bean's method under a lock. Like all Spring advice, it guards only the calls that come
 * through the bean's proxy, and not those from the same object.
 *
 * <p>A busy lock throws {@link LockTimeoutException}, a failed store {@link LockStoreException},
 * and a lease that did not last through the call {@link LeaseLostException}. A thread that already
 * holds the lock, by this annotation or by {@link DistributedLock#asJdkLock}, re-enters it on the
 * terms of the outermost hold. There is no upgrade: a call that allows fewer holders than that hold
 * throws {@link IllegalStateException}. {@link CurrentLease} gives the method its fencing token.
 *
 * <p>The lock is taken before the method's transaction begins and held until that transaction, or
 * the caller's, ends. The store is asked before the commit, and a lost lease rolls it back. Once
 * the method's own transaction has committed, a loss is only logged and told to the listeners.
 *
 * <p>If the method returns a {@code CompletableFuture}, a {@code CompletionStage}, a {@code Mono}
 * or a {@code Flux}, or is a Kotlin {@code suspend} function, the lock is held until that work
 * ends. No thread waits: the method runs later, without its caller's thread-locals, and failures
 * come through the result. Each subscription takes the lock, and a loss cancels reactive work.
 *
 * <p>Every text attribute takes <code>${property}</code> placeholders, which are resolved once. A
 * duration has a unit: {@code 500ms}, {@code 5s}, {@code 1h30m}, {@code 2 days} or {@code PT5S}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface Locked {
  /** Short for {@link #name}. */
  @AliasFor("name")
  String value() default "";

  /** The lock's name, which is required. Methods that give the same name share the lock. */
  @AliasFor("value")
  String name() default "";

  /**
   * A SpEL expression over the arguments, such as {@code #order.id}, or a list of them, such as
   * <code>{#tenant, #sku}</code>. The lock is then {@code name:key}, with a colon between parts. A
   * part that is null, blank or has no text of its own fails the call with {@link
   * IllegalArgumentException}.
   */
  String key() default "";

  /**
   * A SpEL expression that gives a collection or an array, such as <code>{#from, #to}</code> or
   * {@code #cart.items.![sku]}. The call locks each element, under the name that {@link #key} would
   * give it. An element that the expression writes as a list is a key of several parts. A method
   * cannot have both attributes.
   *
   * <p>The locks are taken as a {@link LockGroup}: all or none, in the order of their names, within
   * one {@link #waitFor}. The loss of any is the call's loss. {@link CurrentLease#of} gives each
   * lease. The call fails with {@link IllegalArgumentException} unless there are 1 to 1,000
   * different names.
   */
  String eachKey() default "";

  /** See {@link DistributedLock#shared}. A method cannot have both this and {@link #sharedBy}. */
  boolean shared() default false;

  /** See {@link DistributedLock#sharedBy}. A whole number, 1 or more; by default 1. */
  String sharedBy() default "";

  /**
   * How long to wait for a busy lock; by default, not at all. An interrupt ends the wait with
   * {@link InterruptedException} if the method declares it, and otherwise with {@link
   * java.util.concurrent.CancellationException} and the thread's flag set.
   */
  String waitFor() default "";

  /**
   * Skips the call, instead of throwing, if the lock is still busy after the wait. The method must
   * return {@code void}, {@code boolean} (false when skipped) or {@code Optional} (empty when
   * skipped), a future of one of them, or a {@code Mono} or {@code Flux} (empty when skipped, but
   * false for a {@code Mono<Boolean>}). A failed store still throws.
   */
  boolean skipIfBusy() default false;

  /** See {@link DistributedLock#withLease}. By default it is that of the {@code Locks} bean. */
  String lease() default "";

  /** See {@link DistributedLock#holdAtLeast}. */
  String holdAtLeast() default "";

  /** See {@link DistributedLock#holdAtMost}. */
  String holdAtMost() default "";

  /**
   * See {@link DistributedLock#interruptOnLoss}. Only for a method that blocks or is
   * {@code @Async}.
   */
  boolean interruptOnLoss() default false;
}
