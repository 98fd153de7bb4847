package io.github.batonlock.tck.internal.model;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.facades.ShrinkingSupportFacade;
import net.jqwik.api.lifecycle.TryExecutionResult;

/**
 * Lets jqwik shrink sequences, on any thread.
 *
 * <p>Sequences are built with {@link #droppable} and not with {@code Arbitrary.list()}, for two
 * reasons. A jqwik list loses elements only at its ends, but the steps that matter to a failure are
 * often far apart. And a list's generator uses jqwik's {@code Store}, which is not thread-safe.
 */
public final class Shrinking {
  private static final Shrinkable<Boolean> TRUE_THEN_FALSE = shrinkableTrue();

  private Shrinking() {}

  /** Is always generated as true, and shrinks to false. */
  public static Arbitrary<Boolean> kept() {
    return Arbitraries.fromGenerator(source -> TRUE_THEN_FALSE);
  }

  /**
   * A list with one value from each arbitrary. It shrinks by dropping elements, from the last to
   * the first, and then by shrinking those that are left.
   */
  public static <T> Arbitrary<List<T>> droppable(List<? extends Arbitrary<T>> elements) {
    int size = elements.size();
    return Combinators.combine(listOf(Collections.nCopies(size, kept())), listOf(elements))
        .as(
            (keptFromLast, values) ->
                IntStream.range(0, size)
                    .filter(i -> keptFromLast.get(size - 1 - i))
                    .mapToObj(values::get)
                    .toList());
  }

  /** A list with one value from each arbitrary, which keeps its length as it shrinks. */
  public static <T> Arbitrary<List<T>> listOf(List<? extends Arbitrary<T>> elements) {
    return Combinators.combine(elements).as(List::copyOf);
  }

  /** These very items, as a value from which jqwik can drop any. */
  public static <T> Shrinkable<List<T>> sublistsOf(List<T> items) {
    return droppable(items.stream().map(Arbitraries::just).toList())
        .generator(1)
        .next(new Random(0));
  }

  /**
   * Returns the smallest value that jqwik's shrinker finds to fail still.
   *
   * <p>jqwik marks the facade as internal. It has no other way to shrink outside a property, and
   * {@code Verify} runs none. Check this call when jqwik's version changes.
   */
  public static <T> T smallest(Shrinkable<T> failing, Predicate<T> fails) {
    AssertionError failure = new AssertionError();
    return ShrinkingSupportFacade.implementation.shrink(
        failing,
        value ->
            fails.test(value)
                ? TryExecutionResult.falsified(failure)
                : TryExecutionResult.satisfied(),
        failure);
  }

  private static Shrinkable<Boolean> shrinkableTrue() {
    RandomGenerator<Boolean> either = Arbitraries.of(false, true).generator(1);
    Random source = new Random(0);
    return Stream.generate(() -> either.next(source))
        .filter(Shrinkable::value)
        .findFirst()
        .orElseThrow();
  }
}
