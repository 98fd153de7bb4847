package io.github.batonlock.chaos;

import java.util.List;
import java.util.Map;

/** The store of one run, which inflicts faults on itself. */
interface Servers extends AutoCloseable {
  String url();

  /** The name of the lock provider that this worker uses. */
  String providerFor(int worker);

  /** What a worker's JVM needs to connect. */
  default List<String> jvmOptions() {
    return List.of();
  }

  /** Starts the proxies for one worker. */
  Network newNetwork();

  /** Returns when the store is whole again. */
  void inflict(Fault fault) throws InterruptedException;

  /** What has not lapsed yet, with its milliseconds to live, or -1 if it lives for ever. */
  Map<String, Long> contents();

  /** What each server has logged, by a name for its file. */
  Map<String, String> logs();

  @Override
  void close();
}
