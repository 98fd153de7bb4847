package io.github.batonlock.benchmarks;

import static java.util.Locale.ROOT;

import io.github.batonlock.benchmarks.ImpatientRace.GivingUp;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** How much work a hot name still does when its waiters give up, beside waiters that never do. */
public final class Overload {
  static final String HEADER =
      """
      | library | waiters | clients | round trip, ms | patient, sections/s | timeout | interrupt | cancel |
      | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |\
      """;

  private record Load(int waiters, int clients) {}

  private static final List<Load> LOADS =
      List.of(
          new Load(100, 1),
          new Load(100, 16),
          new Load(256, 16), // As many as the lines have places, so that none has a backlog.
          new Load(2000, 1),
          new Load(2000, 16),
          new Load(100, 100));

  private final Contender contender;
  private final Duration time;

  private Overload(Contender contender, Duration time) {
    this.contender = contender;
    this.time = time;
  }

  /** Takes an {@link Assignment} whose subject is a contender. */
  public static void main(String[] args) {
    Assignment task = Assignment.parse(args);
    Overload overload =
        new Overload(
            Contender.valueOf(task.subject()), Duration.ofMillis(task.quick() ? 200 : 2000));
    Jvm.runAndExit(
        () -> {
          for (GivingUp way : GivingUp.values()) { // A warm-up.
            overload.rate(new Load(400, 4), task.directPort(), way);
          }
          for (Load load : task.quick() ? LOADS.subList(0, 1) : LOADS) {
            for (int i = 0; i < BenchmarkServer.ROUND_TRIPS.size(); i++) {
              overload.printRow(load, BenchmarkServer.ROUND_TRIPS.get(i), task.ports().get(i));
            }
          }
        });
  }

  private void printRow(Load load, int roundTrip, int port) throws InterruptedException {
    double patient = rate(load, port, GivingUp.NEVER);
    System.out.printf(
        ROOT,
        "| %s | %,d | %d | %d | %.0f | %s | %s | %s |%n",
        contender.title,
        load.waiters,
        load.clients,
        roundTrip,
        patient,
        percent(rate(load, port, GivingUp.BY_TIMEOUT), patient),
        percent(rate(load, port, GivingUp.BY_INTERRUPT), patient),
        percent(rate(load, port, GivingUp.BY_CANCELLATION), patient));
  }

  private static String percent(double rate, double patient) {
    return patient == 0 ? "-" : Math.round(100 * rate / patient) + "%";
  }

  /** On new clients, so that no backlog of requests carries over. */
  private double rate(Load load, int port, GivingUp way) throws InterruptedException {
    List<WaitingClient> clients =
        Stream.generate(() -> contender.connectWaiting(port, load.clients > 1))
            .limit(load.clients)
            .toList();
    try {
      for (WaitingClient client : clients) {
        client.tryAcquire("connect", WaitingClient.FOR_EVER).orElseThrow().release();
      }
      return ImpatientRace.run(clients, load.waiters, way, time);
    } finally {
      clients.forEach(WaitingClient::close);
    }
  }
}
