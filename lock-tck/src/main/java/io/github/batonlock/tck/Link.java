package io.github.batonlock.tck;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A client that reaches the store through a proxy of its own, for the length of one trial. */
record Link(Trial trial, Proxy proxy, Client client) {
  /** How long a proxy must have been idle for an operation to count as over, in milliseconds. */
  private static final long QUIET = 30;

  static Link open(Trial trial) {
    Proxy proxy = proxy(trial);
    Client client = trial.open("proxied", proxy.url());
    trial.atEnd(proxy::close); // First, so that no stalled call keeps the store from closing.
    trial.warmUp(client);
    return new Link(trial, proxy, client);
  }

  static Proxy proxy(Trial trial) {
    Address address =
        Address.in(trial.subject.url)
            .orElseThrow(() -> Finding.notApplicable("the URL does not name one host and port"));
    try {
      Proxy proxy = Proxy.to(address, event -> trial.note("network", event));
      trial.atEnd(proxy::close);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Ends the rule as not applicable unless a proxy can stand between a client and the store. */
  static void require(Run run) {
    try {
      run.play(Link::survey);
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

  /** Like {@link #require}, for a rule that has other checks besides. */
  static boolean isPossible(Run run) {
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

  /** Waits until the proxy is idle, as a store may go on talking after a call has returned. */
  void settle() {
    for (int round = 0, seen = -1; round < 10 && seen != proxy.messages(); round++) {
      seen = proxy.messages();
      trial.sleep(QUIET);
    }
  }

  void set(Proxy.Mode mode) {
    trial.note(
        "network",
        switch (mode) {
          case OPEN -> "is back";
          case DOWN -> "goes down";
          case SILENT -> "falls silent";
        });
    proxy.set(mode);
  }

  void cut() {
    trial.note("network", "is cut");
    proxy.cut();
  }

  /** A Sentinel or a Cluster seed only says where the locks are, and the client then goes there. */
  private static void survey(Trial trial) {
    Link link = open(trial);
    for (int i = 0; i < 8; i++) {
      int before = link.proxy.messages();
      trial.call(
          link.client, Request.acquire(trial.own("survey" + i), trial.own("alice" + i), 1000));
      if (link.proxy.messages() == before) {
        throw bypassed();
      }
    }
  }
}
