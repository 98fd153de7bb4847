package io.github.batonlock.chaos;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The command line. Faults and time are totals, shared evenly among the topologies. */
record Options(
    long seed,
    int faults,
    Duration time,
    int calmEvery,
    List<Topology> topologies,
    boolean oldNodes,
    boolean broken,
    @Nullable Path check) {

  static final String USAGE =
      """
      Usage: scripts/chaos [--seed N] [--faults N] [--seconds N] [--calm-every N] [--topology LIST]
                           [--old-nodes]
             scripts/chaos --broken [--seed N]
             scripts/chaos --check FOLDER

        --seed N         picks the faults and the work; random unless given
        --faults N       how many in all; by default 24 on each topology, which has every kind
        --seconds N      begins no fault after this much time in all
        --calm-every N   checks that work resumes after this many faults; by default 24
        --topology LIST  any of these, with commas between them; by default all
                           redis, or standalone, sentinel, cluster
                           tls, or tls-standalone, tls-sentinel, tls-cluster
                           sql, or postgresql, mariadb
        --old-nodes      adds two workers on the first release's jars, wherever the store is Redis
        --broken         runs a deliberately broken lock, and passes only if the checker catches it
        --check FOLDER   checks the history of one topology of an earlier run again
      """;

  private static final int MAX_FAULTS = 100_000;
  private static final int MAX_SECONDS = 86_400;
  private static final int FAULTS_ON_A_BROKEN_LOCK = 4;
  private static final Set<String> WITH_VALUE =
      Set.of("--seed", "--faults", "--seconds", "--calm-every", "--topology", "--check");
  private static final Set<String> WITHOUT_VALUE = Set.of("--broken", "--old-nodes");

  /** Throws {@link IllegalArgumentException} with a message for the user. */
  static Options parse(String... args) {
    Map<String, String> given = split(args);
    allowOnly(given, "--check", Set.of());
    allowOnly(given, "--broken", Set.of("--seed"));
    boolean broken = given.containsKey("--broken");
    List<Topology> topologies =
        topologies(given.getOrDefault("--topology", broken ? "standalone" : "all"));
    int usualFaults = broken ? FAULTS_ON_A_BROKEN_LOCK : Plan.DECK * topologies.size();
    int faults = given.containsKey("--seconds") ? MAX_FAULTS : usualFaults;
    long anySeed = ThreadLocalRandom.current().nextInt(1_000_000);
    String check = given.get("--check");
    return new Options(
        number(given, "--seed", Long.MIN_VALUE, Long.MAX_VALUE, anySeed),
        (int) number(given, "--faults", 1, MAX_FAULTS, faults),
        Duration.ofSeconds(number(given, "--seconds", 1, MAX_SECONDS, MAX_SECONDS)),
        (int) number(given, "--calm-every", 1, MAX_FAULTS, Plan.DECK),
        topologies,
        given.containsKey("--old-nodes"),
        broken,
        check == null ? null : history(check));
  }

  int faultsOn(Topology topology) {
    return (faults + topologies.indexOf(topology)) / topologies.size();
  }

  /** On Redis they use Jedis and Lettuce by turns. The first release has no SQL. */
  List<Worker.Kind> workersOn(Topology topology) {
    List<Worker.Kind> kinds =
        new ArrayList<>(Collections.nCopies(4, broken ? Worker.Kind.BROKEN : Worker.Kind.CURRENT));
    if (oldNodes && !topology.isSql()) {
      kinds.addAll(Collections.nCopies(2, Worker.Kind.OLD));
    }
    return kinds;
  }

  Duration timeOnEach() {
    return time.dividedBy(topologies.size());
  }

  private static Map<String, String> split(String[] args) {
    Map<String, String> given = new HashMap<>();
    for (Deque<String> rest = new ArrayDeque<>(List.of(args)); !rest.isEmpty(); ) {
      String[] word = rest.remove().split("=", 2);
      String option = word[0].strip().toLowerCase(Locale.ROOT);
      String value = word.length > 1 ? word[1] : null;
      if (WITH_VALUE.contains(option)) {
        value = value != null ? value : rest.poll();
        if (value == null) {
          throw new IllegalArgumentException(option + " needs a value.");
        }
      } else if (!WITHOUT_VALUE.contains(option) || value != null) {
        throw new IllegalArgumentException("Unknown argument '" + String.join("=", word) + "'.");
      }
      if (given.put(option, value == null ? "" : value.strip()) != null) {
        throw new IllegalArgumentException(option + " is given twice.");
      }
    }
    return given;
  }

  private static void allowOnly(Map<String, String> given, String mode, Set<String> others) {
    for (String option : given.keySet()) {
      if (given.containsKey(mode) && !option.equals(mode) && !others.contains(option)) {
        throw new IllegalArgumentException(mode + " does not go with " + option + ".");
      }
    }
  }

  private static long number(
      Map<String, String> given, String option, long least, long most, long otherwise) {
    String text = given.get(option);
    long number;
    try {
      number = text == null ? otherwise : Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException(option + " takes a whole number, not '" + text + "'.", e);
    }
    if (number < least || number > most) {
      throw new IllegalArgumentException(
          option + " is " + least + " to " + most + ", not " + number + ".");
    }
    return number;
  }

  private static List<Topology> topologies(String list) {
    return Arrays.stream(list.split(",", -1)).flatMap(Options::group).distinct().toList();
  }

  private static Stream<Topology> group(String name) {
    return switch (name.strip().toLowerCase(Locale.ROOT)) {
      case "all" -> Stream.of(Topology.values());
      case "redis" -> Stream.of(Topology.STANDALONE, Topology.SENTINEL, Topology.CLUSTER);
      case "tls" -> Stream.of(Topology.values()).filter(Topology::hasTls);
      case "sql" -> Stream.of(Topology.values()).filter(Topology::isSql);
      default -> Stream.of(topology(name));
    };
  }

  private static Topology topology(String name) {
    return Arrays.stream(Topology.values())
        .filter(topology -> topology.toString().equalsIgnoreCase(name.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Unknown topology '%s'. Use redis, tls, sql, all, or one of %s."
                        .formatted(name, List.of(Topology.values()))));
  }

  private static Path history(String folder) {
    if (!Files.isRegularFile(Path.of(folder, "run" + Journal.SUFFIX))) {
      throw new IllegalArgumentException(
          "'"
              + folder
              + "' has no run.history. Name the folder that a run printed for a topology.");
    }
    return Path.of(folder);
  }
}
