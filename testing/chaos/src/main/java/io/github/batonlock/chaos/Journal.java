package io.github.batonlock.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * One process's part of the history: a line for each event, in the form that {@link History} reads.
 * Nothing is buffered, so a kill loses nothing.
 */
final class Journal implements AutoCloseable {
  static final String SUFFIX = ".history";

  private final FileOutputStream out;

  Journal(Path folder, String process) throws IOException {
    out = new FileOutputStream(folder.resolve(process + SUFFIX).toFile(), true);
  }

  void record(Object... words) {
    recordAt(System.nanoTime(), words);
  }

  void recordAt(long time, Object... words) {
    String line = Arrays.stream(words).map(String::valueOf).collect(joining(" ", time + " ", ""));
    try {
      out.write((line.replaceAll("\\p{Cntrl}", "~") + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
