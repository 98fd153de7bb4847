package io.github.batonlock.releases;

import static io.github.batonlock.releases.Build.MAIN;
import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.RedisServer;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
        ChildProcess old = start(release, releaseClient, redis);
        ChildProcess current = start(MAIN, mainClient, redis)) {
      awaitProcesses("neither node starves, so both get past their long turn")
          .failFast("a node failed", () -> !old.process().isAlive() || !current.process().isAlive())
          .until(
              () ->
                  List.of(release, MAIN).stream()
                      .allMatch(node -> turnsOf(node, turns()) > ContendingNode.LONG_TURN));
      int before = turns().size();
      awaitProcesses("work goes on").until(() -> turns().size() >= before + LAST_TURNS);
      lastTurns = turns().subList(before, before + LAST_TURNS);
      stop(old);
      stop(current);
    }

    assertNoOverlap(history());
    assertThat(turns())
        .extracting(Event::token)
        .as("fencing tokens")
        .isSorted()
        .doesNotHaveDuplicates();
    // A queue that both honour gives each half.
    assertThat(turnsOf(release, lastTurns))
        .as("the release's turns of the last %d", LAST_TURNS)
        .isBetween(LAST_TURNS / 4L, LAST_TURNS * 3 / 4L);
  }

  private ChildProcess start(Build build, String client, RedisServer redis) throws IOException {
    String classpath =
        "target/test-classes" + File.pathSeparator + build.classpath("lock-redis-" + client);
    ChildProcess node =
        ChildProcess.start(
            ChildProcess.java(
                    classpath,
                    List.of(),
                    ContendingNode.class,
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
