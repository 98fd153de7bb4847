package io.github.batonlock.cli;

import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code scripts/baton}, in a copy of the checkout. */
class ScriptTest extends CommandFixture {
  private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();

  @Test
  @Tag("long")
  void ofSeveralThatStartAtOnceOneRebuildsAStaleJarAndAllRun() throws Exception {
    Path clone = folder.resolve("a clone");
    copySources(ROOT, clone);
    Path stale =
        Files.createDirectories(clone.resolve("lock-cli/target/launch")).resolve("baton.jar");
    Files.setLastModifiedTime(Files.writeString(stale, "old"), FileTime.from(Instant.EPOCH));
    Files.createSymbolicLink(folder.resolve("baton"), Path.of("a clone/scripts/baton"));
    environment.putAll(System.getenv()); // Maven may need it.
    environment.put("BATON_URL", redis.url() + "?" + PATIENT);

    Baton reader = start(List.of("./baton", "run", "one", "--", "cat"));
    Baton other = start(List.of("./baton", "run", "two", "--", "sh", "-c", "pwd -P; echo $PPID"));
    Baton.Result read = reader.finish("input\n");

    assertThat(read.out()).as("%s", read).isEqualTo("input\n");
    assertThat(other.result().out()).isEqualTo(folder.toRealPath() + "\n" + other.pid() + "\n");
    assertThat(read.err() + other.result().err()).containsOnlyOnce("Building");
  }

  /** Does not enter build output, which other modules are changing meanwhile, or hidden folders. */
  private static void copySources(Path from, Path to) throws IOException {
    Files.copy(from, to, COPY_ATTRIBUTES);
    if (Files.isDirectory(from)) {
      try (var entries = Files.newDirectoryStream(from, "{[!.]*,.mvn}")) {
        for (Path entry : entries) {
          if (!entry.endsWith("target")) {
            copySources(entry, to.resolve(entry.getFileName()));
          }
        }
      }
    }
  }
}
