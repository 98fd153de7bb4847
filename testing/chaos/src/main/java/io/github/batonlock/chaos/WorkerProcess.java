package io.github.batonlock.chaos;

import static io.github.batonlock.testing.Eventually.PROCESS_PATIENCE;
import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.ChildProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/** A {@link Worker} and its network, seen from outside. One that is killed is replaced. */
final class WorkerProcess implements AutoCloseable {
  /** What all workers of a run have in common. */
  record Setting(Path folder, Journal journal, int countersPort, long seed, boolean broken) {}

  private static final String TIMEOUT = "timeout=500ms";

  private final Setting setting;
  private final int number;
  private final String provider;
  private final Network network;
  private final String url;
  private int generation;
  private ChildProcess jvm;

  WorkerProcess(Setting setting, int number, Servers servers) throws IOException {
    this.setting = setting;
    this.number = number;
    this.provider = servers.providerFor(number);
    this.network = servers.newNetwork();
    this.url = network.reroute(servers.url()) + (servers.url().contains("?") ? "&" : "?") + TIMEOUT;
    this.jvm = launch();
  }

  String process() {
    return provider + number + "." + generation;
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
    return ChildProcess.start(
        ChildProcess.java(
                List.of("-Xmx128m"),
                Worker.class,
                setting.folder.toString(),
                process(),
                provider,
                url,
                Integer.toString(setting.countersPort),
                Long.toString(setting.seed * 31 + process().hashCode()),
                Boolean.toString(setting.broken))
            .redirectError(log().toFile()));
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
