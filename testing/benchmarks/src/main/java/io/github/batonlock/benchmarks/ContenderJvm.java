package io.github.batonlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.batonlock.servers.ChildProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * One contender in a JVM of its own, which runs a workload for each line that it is sent.
 *
 * <p>The JVM stays warm, but each workload gets new clients, and the old ones are closed. A client
 * can carry a cost over: once a Spring registry has waited, it stays subscribed and hears every
 * later unlock.
 */
public final class ContenderJvm implements AutoCloseable {
  private static final String SCORE = "score ";

  private final Arena arena;
  private final ChildProcess jvm;
  private final BufferedReader replies;
  private final PrintStream orders;

  ContenderJvm(Contender contender, Arena arena) throws IOException {
    this.arena = arena;
    jvm = Jvm.launch(ContenderJvm.class, List.of(contender.name()));
    replies = jvm.process().inputReader(UTF_8);
    orders = new PrintStream(jvm.process().getOutputStream(), true, UTF_8);
  }

  Score run(Workload workload, Duration time) throws IOException {
    orders.println(workload + " " + time + " " + arena.url(workload));
    for (String line = replies.readLine(); line != null; line = replies.readLine()) {
      if (line.startsWith(SCORE)) {
        return Score.parse(line.substring(SCORE.length()));
      }
    }
    throw new IOException("The contender's JVM ended during " + workload);
  }

  @Override
  public void close() {
    jvm.close();
  }

  /** Takes the contender. */
  public static void main(String[] args) {
    Jvm.runAndExit(
        () -> {
          Contender contender = Contender.valueOf(args[0]);
          Workload current = null;
          List<LockClient> clients = List.of();
          BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
          for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            String[] words = order.split(" ", 3);
            Workload load = Workload.valueOf(words[0]);
            if (load != current) {
              current = load;
              clients.forEach(LockClient::close);
              clients =
                  Stream.generate(() -> contender.connect(words[2])).limit(load.clients).toList();
            }
            Score score =
                Race.run(
                    clients, load.threads, load.newUse(), Duration.parse(words[1]), Thread::new);
            System.out.println(SCORE + score.line());
          }
        });
  }
}
