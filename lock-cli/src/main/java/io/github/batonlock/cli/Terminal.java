package io.github.batonlock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.github.batonlock.internal.Printable;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;

/** Where baton writes. It is UTF-8 in any locale, as names are. */
final class Terminal {
  static final PrintWriter OUT = writer(FileDescriptor.out);
  private static final PrintWriter ERR = writer(FileDescriptor.err);

  private Terminal() {}

  /** Prints a line of an answer on standard output. */
  static void print(String line) {
    OUT.println(Printable.of(line));
  }

  /** Prints a message on standard error, which the user's command writes to as well. */
  static void say(String message) {
    ERR.println(message.lines().map(Printable::of).collect(joining("\n", "baton: ", "")));
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8), true);
  }
}
