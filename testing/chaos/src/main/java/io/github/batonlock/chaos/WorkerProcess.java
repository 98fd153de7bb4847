package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.PROCESS_PATIENCE;
import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@link Worker} and its network, seen from outside. One that is killed is replaced. */
final class WorkerProcess implements AutoCloseable {
  /** What all workers of a run have in common. */
  record Setting(
      Path folder,
      Journal journal,
      Topology topology,
      Servers servers,
      int countersPort,
      long seed) {}

  /** The class folder of one of today's published modules. */
  private static final Pattern MODULE = Pattern.compile(".*/lock-[a-z-]+/target/classes");

  private final Setting setting;
  private final int number;
  private final Worker.Kind kind;
  private final String provider;
  private final Network network;
  private final String url;
  private int generation;
  private ChildProcess jvm;

  WorkerProcess(Setting setting, int number, Worker.Kind kind) throws IOException {
    Servers servers = setting.servers;
    this.kind = kind;
    this.setting = setting;
    this.number = number;
    this.provider = servers.providerFor(number);
    this.network = servers.newNetwork();
    this.url =
        network.reroute(servers.url())
            + (servers.url().contains("?") ? "&" : "?")
            + setting.topology.urlOptions();
    this.jvm = launch();
  }

  String process() {
    return (kind == Worker.Kind.OLD ? "old-" : "") + provider + number + "." + generation;
  }

  void awaitReady() {
    awaitProcesses(process() + " has started").until(() -> hasSpoken() || !jvm.process().isAlive());
    if (!jvm.process().isAlive()) {
      throw new IllegalStateException(process() + " did not start. See " + log());
    }
  }

  /** Returns when the fault is over, except that silenced connections stay silent. */
  void inflict(Fault fault) throws IOException, InterruptedException {
    switch (fault.kind()) {
      case CUT -> network.everywhere(FaultProxy::cut);
      case BLACK_HOLE -> network.everywhere(FaultProxy::blackHole);
      case DEAF_SUBSCRIBER -> network.everywhere(FaultProxy::blackHoleSubscribers);
      case REFUSE -> disturb(fault, FaultProxy::refuse);
      case STALL -> disturb(fault, FaultProxy::stall);
      case LOSE_REPLIES -> disturb(fault, FaultProxy::loseReplies);
      case SLOW -> {
        disturb(fault, proxy -> proxy.addLatency(Duration.ofMillis(50 + fault.millis() % 350)));
        network.everywhere(proxy -> proxy.addLatency(Duration.ZERO));
      }
      case FREEZE -> {
        jvm.freeze();
        fault.last();
        jvm.thaw();
      }
      case KILL -> {
        if (jvm.process().isAlive()) { // One that died by itself must not pass for killed.
          jvm.kill();
          setting.journal.record("killed", process());
        }
        generation++;
        jvm = launch();
        awaitReady();
      }
      default -> throw new IllegalArgumentException(fault + " does not apply to a worker");
    }
  }

  void askToStop() throws IOException {
    jvm.process().getOutputStream().close();
  }

  void awaitExit() throws InterruptedException {
    if (!jvm.process().waitFor(PROCESS_PATIENCE.toSeconds(), SECONDS)) {
      setting.journal.record("error", process(), "did not exit");
    }
  }

  @Override
  public void close() throws IOException {
    jvm.close();
    network.close();
  }

  private void disturb(Fault fault, Consumer<FaultProxy> how) throws InterruptedException {
    network.everywhere(how);
    fault.last();
    network.everywhere(FaultProxy::heal);
  }

  private ChildProcess launch() throws IOException {
    setting.journal.record("started", process());
    List<String> jvmOptions = new ArrayList<>(setting.servers.jvmOptions());
    jvmOptions.add("-Xmx128m");
    return ChildProcess.start(
        ChildProcess.java(
                classpath(),
                jvmOptions,
                Worker.class,
                setting.folder.toString(),
                process(),
                provider,
                url,
                Integer.toString(setting.countersPort),
                Long.toString(setting.seed * 31 + process().hashCode()),
                kind.name())
            .redirectError(log().toFile()));
  }

  /** For an old node, the jars that scripts/chaos has built take the place of today's modules. */
  private String classpath() {
    String today = System.getProperty("java.class.path");
    if (kind != Worker.Kind.OLD) {
      return today;
    }
    return System.getProperty("chaos.oldClasspath")
        + Stream.of(today.split(":", -1))
            .filter(MODULE.asMatchPredicate().negate())
            .collect(joining(":"));
  }

  private Path log() {
    return setting.folder.resolve(process() + ".log");
  }

  private boolean hasSpoken() {
    try {
      return jvm.process().getInputStream().available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
