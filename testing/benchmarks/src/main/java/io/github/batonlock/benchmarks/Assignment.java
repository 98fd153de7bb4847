package io.github.batonlock.benchmarks;

import java.util.List;
import java.util.stream.Stream;

/**
 * The command line of a JVM that prints one subject's rows of a table.
 *
 * @param subject a provider or a {@link Contender}, by name
 * @param ports one for each of {@link BenchmarkServer#ROUND_TRIPS}
 */
record Assignment(String subject, boolean quick, List<Integer> ports) {
  static Assignment parse(String[] args) {
    return new Assignment(
        args[0],
        Boolean.parseBoolean(args[1]),
        Stream.of(args).skip(2).map(Integer::valueOf).toList());
  }

  List<String> arguments() {
    return Stream.concat(
            Stream.of(subject, Boolean.toString(quick)), ports.stream().map(Object::toString))
        .toList();
  }

  int directPort() {
    return ports.get(0);
  }

  int delayedPort() {
    return ports.get(1);
  }
}
