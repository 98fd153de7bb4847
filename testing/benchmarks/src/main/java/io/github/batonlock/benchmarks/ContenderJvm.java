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

/** One contender in a JVM of its own, which runs a workload for each line that it is sent. */
public final class ContenderJvm implements AutoCloseable {
  private static final String SCORE = "score ";

  private final ChildProcess jvm;
  private final BufferedReader replies;
  private final PrintStream orders;

  ContenderJvm(Contender contender, Stage stage) throws IOException {
    jvm = stage.launch(ContenderJvm.class, contender.name());
    replies = jvm.process().inputReader(UTF_8);
    orders = new PrintStream(jvm.process().getOutputStream(), true, UTF_8);
  }

  Score run(Workload workload, Duration time) throws IOException {
    orders.println(workload + " " + time);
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

  /** Takes the direct port, the delayed port and the contender. */
  public static void main(String[] args) {
    Stage.runAndExit(
        () -> {
          Contender contender = Contender.valueOf(args[2]);
          List<Client> direct = connect(contender, args[0]);
          List<Client> delayed = connect(contender, args[1]);
          BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
          for (String order = orders.readLine(); order != null; order = orders.readLine()) {
            String[] words = order.split(" ", 2);
            Workload load = Workload.valueOf(words[0]);
            List<Client> clients = (load.delayed ? delayed : direct).subList(0, load.clients);
            Score score =
                Race.run(clients, load.threads, load.names, Duration.parse(words[1]), Thread::new);
            System.out.println(SCORE + score.line());
          }
        });
  }

  private static List<Client> connect(Contender contender, String port) {
    return Stream.generate(() -> contender.connect(Integer.parseInt(port))).limit(4).toList();
  }
}
