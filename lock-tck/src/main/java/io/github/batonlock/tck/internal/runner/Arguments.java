package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.config.Durations;
import io.github.batonlock.tck.internal.model.Rule;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The command line of {@code Verify}. An error message never repeats a word that could be a secret.
 */
public record Arguments(ProviderUnderTest provider, Set<Rule> rules, long seed) {
  public static final String USAGE =
      """
      Usage: java -cp CLASSPATH io.github.batonlock.tck.Verify URL [RULE...] [OPTION...]
        RULE             an id (S2), a range (S1-S5) or a group (N); all of them by default
        --provider=NAME  picks among several providers for the URL
        --slack=TIME     how late a lock may lapse, such as 0, 250ms or 2s (default 1s)
        --timeout=TIME   when the store gives up on a call (default 5s)
        --seed=NUMBER    repeats the random choices of an earlier run""";

  private static final Set<String> OPTIONS = Set.of("provider", "slack", "timeout", "seed");
  private static final Pattern HARMLESS =
      Pattern.compile("[A-Za-z]\\d{0,3}(-[A-Za-z]?\\d{1,3})?|--[a-z-]{1,12}");
  private static final Pattern RANGE = Pattern.compile("([A-Z]\\d+)(?:-|\\.\\.)([A-Z]?)(\\d+)");

  public static Arguments parse(List<String> arguments) {
    Map<String, String> options = new HashMap<>();
    Set<Rule> rules = EnumSet.noneOf(Rule.class);
    String url = null;
    for (Iterator<String> words = arguments.iterator(); words.hasNext(); ) {
      String word = words.next().strip();
      if (word.startsWith("--")) {
        String[] parts = word.toLowerCase(Locale.ROOT).split("=", 2);
        if (!OPTIONS.contains(parts[0].substring(2))) {
          throw new IllegalArgumentException("There is no option " + shown(parts[0]) + ".");
        }
        if (parts.length == 1 && !words.hasNext()) {
          throw new IllegalArgumentException(parts[0] + " needs a value.");
        }
        options.put(parts[0].substring(2), (parts.length == 2 ? parts[1] : words.next()).strip());
      } else if (url == null && (word.contains(":") || word.isEmpty())) {
        url = word;
      } else {
        Pattern.compile("[,;\\s]+")
            .splitAsStream(word)
            .filter(id -> !id.isEmpty())
            .forEach(id -> rules.addAll(named(id)));
      }
    }
    if (url == null) {
      throw new IllegalArgumentException("Give the store's URL, such as redis://localhost:6379.");
    }
    ProviderUnderTest provider =
        new ProviderUnderTest(
            url,
            options.get("provider"),
            time("--slack", options.get("slack"), ProviderUnderTest.DEFAULT_SLACK),
            time("--timeout", options.get("timeout"), ProviderUnderTest.DEFAULT_TIMEOUT));
    String seed = options.get("seed");
    return new Arguments(
        provider,
        rules.isEmpty() ? EnumSet.allOf(Rule.class) : rules,
        seed != null
            ? Seeds.parse("--seed", seed)
            : Seeds.chosenOr(ThreadLocalRandom.current().nextInt(1_000_000)));
  }

  private static Set<Rule> named(String typed) {
    // What follows an underscore is the rest of a property's name, pasted from a test report.
    String id = typed.toUpperCase(Locale.ROOT).replaceFirst("(?<=\\d)_.*|\\*$", "");
    Matcher range = RANGE.matcher(id);
    if (range.matches()) {
      Rule first = one(range.group(1), typed);
      Rule last =
          one(
              (range.group(2).isEmpty() ? id.substring(0, 1) : range.group(2)) + range.group(3),
              typed);
      return first.compareTo(last) <= 0 ? EnumSet.range(first, last) : EnumSet.range(last, first);
    }
    Set<Rule> group = EnumSet.allOf(Rule.class);
    group.removeIf(rule -> !rule.name().substring(0, 1).equals(id));
    return group.isEmpty() ? Set.of(one(id, typed)) : group;
  }

  private static Rule one(String id, String typed) {
    return Arrays.stream(Rule.values())
        .filter(rule -> rule.name().equals(id))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    shown(typed)
                        + " is not a rule, nor the one URL (which starts with a scheme). The rules are "
                        + Arrays.toString(Rule.values())
                        + "."));
  }

  private static Duration time(String option, @Nullable String typed, Duration usual) {
    if (typed == null) {
      return usual;
    }
    return Durations.parse(typed)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    option + " needs a number and a unit, such as 250ms or 2s."));
  }

  private static String shown(String word) {
    return HARMLESS.matcher(word).matches() ? word : "***";
  }
}
