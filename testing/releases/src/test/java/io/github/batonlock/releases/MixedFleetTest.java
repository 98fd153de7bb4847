package io.github.batonlock.releases;

import static io.github.batonlock.releases.Build.MAIN;
import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.RedisServer;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** During a rolling upgrade, a node of a release and a node of main share one lock. */
@Tag("releases")
class MixedFleetTest {
  /** How many turns are judged for fairness. They come after each node has had its long turn. */
  private static final int LAST_TURNS = 1000;

  @TempDir Path folder;

  private record Event(String kind, String node, long token) {}

  static List<Arguments> fleets() throws IOException {
    List<Arguments> fleets = new ArrayList<>();
    for (Build release : Build.releases()) {
      fleets.add(Arguments.of(release, "jedis", "lettuce"));
      fleets.add(Arguments.of(release, "lettuce", "jedis"));
    }
    return fleets;
  }

  @ParameterizedTest(name = "{0} on {1}, main on {2}")
  @MethodSource("fleets")
  void theyNeverOverlapTokensRiseAndNeitherStarves(
      Build release, String releaseClient, String mainClient) throws Exception {
    Files.createFile(historyFile());
    List<Event> lastTurns;
    try (RedisServer redis = RedisServer.start();
        ChildProcess old = start(ContendingNode.class, release, releaseClient, redis);
        ChildProcess current = start(ContendingNode.class, MAIN, mainClient, redis)) {
      awaitLongTurns(release, old, current);
      int before = turns().size();
      awaitProcesses("work goes on").until(() -> turns().size() >= before + LAST_TURNS);
      lastTurns = turns().subList(before, before + LAST_TURNS);
      stop(old);
      stop(current);
    }

    assertNoOverlapAndRisingTokens();
    // A queue that both honour gives each half.
    assertThat(turnsOf(release, lastTurns))
        .as("the release's turns of the last %d", LAST_TURNS)
        .isBetween(LAST_TURNS / 4L, LAST_TURNS * 3 / 4L);
  }

  @ParameterizedTest(name = "{0} on {1}, main on {2}")
  @MethodSource("fleets")
  void theyNeverOverlapAndBothGetTurnsWhileMainsWaitersGiveUp(
      Build release, String releaseClient, String mainClient) throws Exception {
    Files.createFile(historyFile());
    try (RedisServer redis = RedisServer.start();
        ChildProcess old = start(ContendingNode.class, release, releaseClient, redis)) {
      awaitProcesses("the release queues").until(() -> !redis.list("PUBSUB", "CHANNELS").isEmpty());
      String oldChannel = redis.list("PUBSUB", "CHANNELS").get(0);
      try (ChildProcess current = start(ImpatientNode.class, MAIN, mainClient, redis)) {
        awaitLongTurns(release, old, current);
        awaitCommand(redis, "take it or leave", "\"leave\"$");
        awaitCommand(
            redis, "an unwanted grant goes to the last place", "\"ZRANGE\" .* \"-1\" \"-1\"$");
        awaitCommand(
            redis, "main wakes the release", "\"PUBLISH\" \"" + oldChannel + "\" .* 0 0\"$");
        awaitMoreTurnsOfBoth(release);
        stop(old);
        stop(current);
      }
    }

    assertNoOverlapAndRisingTokens();
  }

  @ParameterizedTest(name = "{0} on {1}, main on {2}")
  @MethodSource("fleets")
  void itsWritersAreNeverBesideMainsReadersAndNeitherStarves(
      Build release, String releaseClient, String mainClient) throws Exception {
    Files.createFile(historyFile());
    try (RedisServer redis = RedisServer.start();
        ChildProcess old = start(ContendingNode.class, release, releaseClient, redis);
        ChildProcess readers = start(ReadingNode.class, MAIN, mainClient, redis)) {
      awaitLongTurns(release, old, readers);
      awaitCommand(
          redis, "the release grants a reader exclusively", "\"PUBLISH\" .*/\\d+ \\d+ 3000\"$");
      awaitMoreTurnsOfBoth(release);
      stop(old);
      stop(readers);
    }

    assertThat(mostReadersBetweenWriters()).as("readers at once").isGreaterThan(1);
  }

  /** Asserts that each writer was alone, and that its token lies between those before and after. */
  private int mostReadersBetweenWriters() {
    Set<Event> inside = new HashSet<>();
    int most = 0;
    long highest = 0;
    long lastWriters = 0;
    for (Event event : history()) {
      if (event.kind().equals("leave")) {
        inside.remove(new Event("enter", event.node(), event.token()));
        continue;
      }
      boolean reads = event.node().equals(MAIN.name());
      assertThat(inside)
          .as("beside %s", event)
          .allMatch(other -> reads && other.node().equals(MAIN.name()));
      assertThat(event.token()).as("%s", event).isGreaterThan(reads ? lastWriters : highest);
      inside.add(event);
      most = Math.max(most, inside.size());
      highest = Math.max(highest, event.token());
      lastWriters = reads ? lastWriters : event.token();
    }
    return most;
  }

  private void awaitMoreTurnsOfBoth(Build release) {
    for (Build node : List.of(release, MAIN)) {
      long before = turnsOf(node, turns());
      awaitProcesses(node + " goes on").until(() -> turnsOf(node, turns()) >= before + 100);
    }
  }

  private void awaitLongTurns(Build release, ChildProcess old, ChildProcess current) {
    awaitProcesses("neither node starves, so both get past their long turn")
        .failFast("a node failed", () -> !old.process().isAlive() || !current.process().isAlive())
        .until(
            () ->
                List.of(release, MAIN).stream()
                    .allMatch(node -> turnsOf(node, turns()) > Node.LONG_TURN));
  }

  /** Waits until Redis runs a command whose line in {@code MONITOR} has this pattern. */
  private static void awaitCommand(RedisServer redis, String meaning, String pattern) {
    Predicate<String> matches = Pattern.compile(pattern).asPredicate();
    try (Admin feed = redis.admin()) {
      feed.call("MONITOR");
      awaitProcesses(meaning)
          .until(
              () -> Stream.generate(() -> (String) feed.receive()).limit(1000).anyMatch(matches));
    }
  }

  private ChildProcess start(Class<?> program, Build build, String client, RedisServer redis)
      throws IOException {
    String classpath =
        "target/test-classes" + File.pathSeparator + build.classpath("lock-redis-" + client);
    ChildProcess node =
        ChildProcess.start(
            ChildProcess.java(
                    classpath,
                    List.of(),
                    program,
                    build.name(),
                    redis.url(),
                    historyFile().toString())
                .redirectError(Redirect.INHERIT));
    assertThat(Path.of(node.process().inputReader(UTF_8).readLine()))
        .as("the jar that the node runs on")
        .hasSameBinaryContentAs(build.jar("lock-api"));
    return node;
  }

  private static void stop(ChildProcess node) throws IOException {
    node.process().getOutputStream().close();
    awaitProcesses("the node has stopped").until(() -> !node.process().isAlive());
    assertThat(node.process().exitValue()).as("the node's exit status").isZero();
  }

  private void assertNoOverlapAndRisingTokens() {
    assertNoOverlap(history());
    assertThat(turns())
        .extracting(Event::token)
        .as("fencing tokens")
        .isSorted()
        .doesNotHaveDuplicates();
  }

  private static void assertNoOverlap(List<Event> history) {
    for (int i = 0; i < history.size(); i += 2) {
      Event entry = history.get(i);
      assertThat(history.get(i + 1))
          .as("no overlap: the event after %s", entry)
          .isEqualTo(new Event("leave", entry.node(), entry.token()));
    }
  }

  private static long turnsOf(Build node, List<Event> turns) {
    return turns.stream().filter(turn -> turn.node().equals(node.name())).count();
  }

  private List<Event> turns() {
    return history().stream().filter(event -> event.kind().equals("enter")).toList();
  }

  private List<Event> history() {
    String text = contentOf(historyFile().toFile());
    return text.substring(0, text.lastIndexOf('\n') + 1) // A node may be writing the last line.
        .lines()
        .map(line -> line.split(" ", 3))
        .map(words -> new Event(words[0], words[1], Long.parseLong(words[2])))
        .toList();
  }

  private Path historyFile() {
    return folder.resolve("history");
  }
}
