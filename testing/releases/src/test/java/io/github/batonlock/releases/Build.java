package io.github.batonlock.releases;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** A source tree in which scripts/check-releases has built the published modules. */
record Build(String name, Path folder) {
  static final Build MAIN = new Build("main", Path.of("../..").toAbsolutePath().normalize());

  static List<Build> releases() throws IOException {
    String folder = System.getProperty("baton.releases");
    assertThat(folder).as("the built releases; run scripts/check-releases").isNotNull();
    try (Stream<Path> releases = Files.list(Path.of(folder))) {
      return releases.sorted().map(path -> new Build(path.getFileName().toString(), path)).toList();
    }
  }

  /** The published modules that have code, which is all but the BOM. */
  List<String> modules() throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> Files.isDirectory(entry.resolve("src/main")))
          .map(entry -> entry.getFileName().toString())
          .filter(module -> module.startsWith("lock-"))
          .sorted()
          .toList();
    }
  }

  Path jar(String module) throws IOException {
    Properties artifact = new Properties();
    try (Reader reader = Files.newBufferedReader(output(module, "maven-archiver/pom.properties"))) {
      artifact.load(reader);
    }
    return output(module, module + "-" + artifact.getProperty("version") + ".jar");
  }

  /** The module's jar, and the dependencies that it was compiled against. */
  String classpath(String module) throws IOException {
    return jar(module) + File.pathSeparator + Files.readString(output(module, "compile.classpath"));
  }

  private Path output(String module, String file) {
    return folder.resolve(module).resolve("target").resolve(file);
  }

  @Override
  public String toString() {
    return name;
  }
}
