package io.github.batonlock.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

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

  static Path write(Path file, String text) {
    try {
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Tolerates bytes that are not UTF-8, which a server may copy from a client into its log. */
  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path createRoot() {
    try {
      Path root = Files.createTempDirectory("baton-servers-");
      // A server that runs as another user has to pass through to its own folder.
      return Files.setPosixFilePermissions(root, PosixFilePermissions.fromString("rwx--x--x"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
