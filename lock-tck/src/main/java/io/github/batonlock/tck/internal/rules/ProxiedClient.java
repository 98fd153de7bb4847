package io.github.batonlock.tck.internal.rules;

import io.github.batonlock.tck.internal.model.Request;
import io.github.batonlock.tck.internal.network.Address;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy;
import io.github.batonlock.tck.internal.network.FaultInjectingProxy.Mode;
import io.github.batonlock.tck.internal.runner.Finding;
import io.github.batonlock.tck.internal.runner.RuleRun;
import io.github.batonlock.tck.internal.runner.ScenarioRun;
import io.github.batonlock.tck.internal.runner.StoreClient;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A client that reaches the store through a proxy of its own, for one play of a scenario. */
record ProxiedClient(ScenarioRun play, FaultInjectingProxy proxy, StoreClient client) {
  /** How long a proxy must have been idle for an operation to count as over, in milliseconds. */
  private static final long QUIET = 30;

  static ProxiedClient open(ScenarioRun play) {
    FaultInjectingProxy proxy = proxy(play);
    StoreClient client = play.openOnOneThread("proxied", proxy.url(), () -> {});
    play.atEnd(proxy::close); // Closes before the client does, so that no stalled call blocks that.
    play.warmUp(client);
    return new ProxiedClient(play, proxy, client);
  }

  static FaultInjectingProxy proxy(ScenarioRun play) {
    Address address =
        Address.in(play.provider.url)
            .orElseThrow(() -> Finding.notApplicable("the URL does not name one host and port"));
    try {
      FaultInjectingProxy proxy =
          FaultInjectingProxy.to(address, event -> play.note("network", event));
      play.atEnd(proxy::close);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the rule as not applicable unless a proxy can stand between a client and the store. */
  static void require(RuleRun run) {
    try {
      run.play(ProxiedClient::requireTrafficThroughProxy);
    } catch (Finding finding) {
      if (finding.kind != Finding.Kind.SUSPECT) {
        throw finding;
      }
      throw Finding.notApplicable(
          "the store works directly but not through a proxy on loopback, as when TLS checks the"
              + " host name. "
              + finding
                  .text()
                  .substring(finding.text().lastIndexOf("Happened: "))
                  .lines()
                  .findFirst()
                  .orElse(""));
    }
  }

  /**
   * Like {@link #require}, but returns false. It is for a rule that also has checks which need no
   * proxy.
   */
  static boolean isPossible(RuleRun run) {
    try {
      require(run);
      return true;
    } catch (Finding finding) {
      if (finding.kind != Finding.Kind.NOT_APPLICABLE) {
        throw finding;
      }
      return false;
    }
  }

  static Finding bypassed() {
    return Finding.notApplicable(
        "operations do not all go to the URL's host and port, so a proxy there does not see them");
  }

  /** Makes calls until they open no more connections. It gives up on a store that always does. */
  void fillPool() {
    for (int round = 0, opened = -1; round < 12 && opened != proxy.connectionsOpened(); round++) {
      opened = proxy.connectionsOpened();
      play.warmUp(client);
    }
  }

  /** Waits until the proxy is idle, as a store may go on talking after a call has returned. */
  void settle() {
    for (int round = 0, seen = -1; round < 10 && seen != proxy.messages(); round++) {
      seen = proxy.messages();
      play.sleep(QUIET);
    }
  }

  void set(Mode mode) {
    play.note(
        "network",
        switch (mode) {
          case OPEN -> "is back";
          case DOWN -> "goes down";
          case SILENT -> "falls silent";
        });
    proxy.set(mode);
  }

  void cut() {
    play.note("network", "is cut");
    proxy.cut();
  }

  /**
   * Some clients go around the proxy: a Sentinel or a Cluster seed only tells them where the locks
   * are.
   */
  private static void requireTrafficThroughProxy(ScenarioRun play) {
    ProxiedClient proxied = open(play);
    for (int i = 0; i < 8; i++) {
      int before = proxied.proxy.messages();
      play.call(
          proxied.client,
          Request.acquire(play.unique("survey" + i), play.unique("alice" + i), 1000));
      if (proxied.proxy.messages() == before) {
        throw bypassed();
      }
    }
  }
}
