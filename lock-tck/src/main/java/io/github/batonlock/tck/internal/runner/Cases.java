package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.tck.internal.model.Shrinking;
import io.github.batonlock.tck.internal.model.Time;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomGenerator;
import net.jqwik.api.Shrinkable;

/**
 * Generates the cases of one {@link RuleRun} from its seed, and shrinks one that fails. jqwik does
 * both. Only the thread that runs the rule's check may call this, so that the order of the draws is
 * the same each time.
 *
 * <p>That thread is not jqwik's own, so an arbitrary must do without jqwik's {@code Store}. {@code
 * of}, {@code frequency}, {@code shuffle}, numbers, {@code map} and {@code combine} work. {@code
 * list}, {@code strings}, {@code oneOf} and {@code flatMap} throw. See {@link Shrinking} for lists.
 */
public final class Cases {
  /** jqwik's hint for how large values should be. This is its default. */
  private static final int GENERATION_SIZE = 1000;

  /** No smaller case is tried after this many milliseconds. jqwik's own default is the same. */
  private static final long SHRINK_FOR = 10_000;

  private final RuleRun run;
  private final Random source;

  Cases(RuleRun run, long seed) {
    this.run = run;
    this.source = new Random(seed);
  }

  public <T> T one(Arbitrary<T> arbitrary) {
    return many(arbitrary, 1).get(0);
  }

  public <T> List<T> many(Arbitrary<T> arbitrary, int count) {
    return generate(arbitrary, count).stream().map(Shrinkable::value).toList();
  }

  /**
   * Plays generated scenarios, up to {@code atOnce} of them side by side. The first that fails is
   * shrunk, and its finding thrown. The count must not depend on the store's speed, or a slower run
   * of the same seed may never reach the scenario that failed.
   */
  public <S extends Scenario> void check(Arbitrary<S> scenarios, int count, int atOnce) {
    List<Shrinkable<S>> cases = generate(scenarios, count);
    List<Optional<Finding>> findings =
        run.sideBySide(RuleRun.takingTurns(cases.stream().map(Shrinkable::value).toList(), atOnce));
    Optional<Finding> gravest = Finding.gravest(findings);
    if (gravest.isPresent()) {
      throw shrink(cases.get(findings.indexOf(gravest)), gravest.get());
    }
  }

  /**
   * Returns the finding of the smallest scenario that still breaks the rule. A finding that proves
   * no fault is returned as it is.
   */
  public <S extends Scenario> Finding shrink(Shrinkable<S> failing, Finding found) {
    if (found.kind != Finding.Kind.BROKEN) {
      return found;
    }
    AtomicReference<Finding> latestProof = new AtomicReference<>(found);
    long end = Time.in(SHRINK_FOR);
    Shrinking.smallest(
        failing,
        candidate -> {
          Finding finding = Time.now() < end ? run.playOnce(candidate) : null;
          boolean broken = finding != null && finding.kind == Finding.Kind.BROKEN;
          if (broken) {
            latestProof.set(finding);
          }
          return broken;
        });
    return Objects.requireNonNull(latestProof.get());
  }

  private <T> List<Shrinkable<T>> generate(Arbitrary<T> arbitrary, int count) {
    if (!run.rule.generatesCases()) {
      throw new IllegalStateException(
          "Add " + run.rule + " to Rule.generatesCases(), or its seed will not replay it.");
    }
    RandomGenerator<T> generator = arbitrary.generator(GENERATION_SIZE);
    return Stream.generate(() -> generator.next(source)).limit(count).toList();
  }
}
