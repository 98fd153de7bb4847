package io.github.batonlock.servers;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Free loopback ports that stay free while their server is down. They lie below the range from
 * which the system serves outgoing connections, and a file lock keeps other test JVMs off them.
 */
public final class Ports {
  /** The address on which every server listens. */
  public static final String HOST = "127.0.0.1";

  @SuppressWarnings("AddressSelection") // A literal has one address.
  public static final InetAddress LOOPBACK = new InetSocketAddress(HOST, 0).getAddress();

  private static final int FIRST = 10_000;
  private static final int CLUSTER_BUS_OFFSET = 10_000;
  private static final Set<Integer> TRIED = new HashSet<>();
  private static final FileChannel RESERVATIONS = openReservations();

  private Ports() {}

  /** Reserves a free port, and the Cluster bus port that goes with it, until this JVM ends. */
  public static synchronized int reserve() {
    try {
      for (int tries = 0; tries < 1_000; tries++) {
        int port =
            FIRST + ThreadLocalRandom.current().nextInt(CLUSTER_BUS_OFFSET); // Below all bus ports.
        if (TRIED.add(port)
            && RESERVATIONS.tryLock(port, 1, false) != null
            && isFree(port)
            && isFree(port + CLUSTER_BUS_OFFSET)) {
          return port;
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new IllegalStateException("Found no free loopback port in 1,000 tries.");
  }

  public static InetSocketAddress address(int port) {
    return new InetSocketAddress(LOOPBACK, port);
  }

  /** Does not listen: a process that is being forked would keep the probe, and so the port. */
  private static boolean isFree(int port) {
    try (Socket probe = new Socket()) {
      probe.setReuseAddress(true);
      probe.bind(address(port));
      return true;
    } catch (IOException taken) {
      return false;
    }
  }

  private static FileChannel openReservations() {
    String name = "baton-ports-" + System.getProperty("user.name") + ".lock";
    try {
      return FileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), name), CREATE, WRITE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
