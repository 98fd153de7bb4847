package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Shrinking;
import java.util.Collections;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomDistribution;

/**
 * Arbitraries for the parts of names, owner ids and leases. Every store must accept all of them.
 */
final class Values {
  private static final int TEXT_LENGTH = 6;

  /** Printable ASCII but for "~", which in a label stands for the scenario's tag. */
  private static final String ASCII =
      IntStream.range(' ', '~').mapToObj(Character::toString).collect(Collectors.joining());

  /** Latin, a combining accent, Cyrillic, Arabic, Chinese, Korean, a wide space and two emoji. */
  private static final String BEYOND_ASCII =
      "\u00e9\u00df\u0131\u0301\u043a\u0642\u9501\uac00\u3000\ud83d\udd12\ud83d\udd13";

  private Values() {}

  /** Text for the end of a name. It shrinks to nothing. */
  static Arbitrary<String> nameSuffix() {
    return text(ASCII + BEYOND_ASCII);
  }

  /** Text for the end of an owner id. It shrinks to nothing. */
  static Arbitrary<String> ownerSuffix() {
    return text(ASCII);
  }

  /**
   * A time within the bounds, all equally likely. It shrinks to the longest, which is least racy.
   */
  static Arbitrary<Long> millis(long least, long most) {
    return Arbitraries.longs()
        .between(least, most)
        .withDistribution(RandomDistribution.uniform())
        .shrinkTowards(most);
  }

  private static Arbitrary<String> text(String alphabet) {
    Arbitrary<String> character =
        Arbitraries.of(alphabet.codePoints().mapToObj(Character::toString).toList());
    return Shrinking.droppable(Collections.nCopies(TEXT_LENGTH, character))
        .map(characters -> String.join("", characters));
  }
}
