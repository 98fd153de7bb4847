package io.github.batonlock.servers;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Temporary folders, removed when this JVM ends, however it ends. */
final class Scratch {
  private static final Path ROOT = createRoot();

  /** Held so that its pipe is never collected, which would look like the end of this JVM. */
  @SuppressWarnings("UnusedVariable")
  private static final Process SWEEPER =
      ChildProcess.whenThisJvmEnds("sleep 1; rm -rf \"$1\"", ROOT.toString());

  private Scratch() {}

  static Path newFolder(String name) {
    try {
      return Files.createTempDirectory(ROOT, name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path createRoot() {
    try {
      return Files.createTempDirectory("baton-servers-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
