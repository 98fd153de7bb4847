package io.github.batonlock.examples.manual;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ManualTest {
  private static final Path ROOT = Path.of("..");
  private static final Pattern JAVA_BLOCK = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern RELATIVE_LINK = Pattern.compile("]\\((?!https?:|#)([^)#]+)");

  @Test
  void everyJavaBlockIsCodeThatTheBuildCompiles() throws IOException {
    List<String> sources = new ArrayList<>();
    for (Path source : files(".java")) {
      sources.add(unindented(Files.readString(source)));
    }
    List<String> blocks = new ArrayList<>();
    for (Path page : files(".md")) {
      JAVA_BLOCK
          .matcher(Files.readString(page))
          .results()
          .forEach(block -> blocks.add(unindented(block.group(1))));
    }

    assertThat(blocks).isNotEmpty();
    assertThat(
            blocks.stream()
                .filter(block -> sources.stream().noneMatch(code -> code.contains(block))))
        .as("blocks that no source file has")
        .isEmpty();
  }

  @Test
  void everyLinkLeadsToAFile() throws IOException {
    List<Path> targets = new ArrayList<>();
    for (Path page : files(".md")) {
      RELATIVE_LINK
          .matcher(Files.readString(page))
          .results()
          .forEach(link -> targets.add(page.resolveSibling(link.group(1))));
    }

    assertThat(targets).isNotEmpty();
    assertThat(targets.stream().filter(Files::notExists)).isEmpty();
  }

  private static List<Path> files(String suffix) throws IOException {
    List<Path> found = new ArrayList<>();
    collect(ROOT, suffix, found);
    return found;
  }

  /** Does not enter build output, which other modules are changing meanwhile, or hidden folders. */
  private static void collect(Path folder, String suffix, List<Path> found) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, "[!.]*")) {
      for (Path entry : entries) {
        if (entry.toString().endsWith(suffix)) {
          found.add(entry);
        } else if (Files.isDirectory(entry) && !entry.endsWith("target")) {
          collect(entry, suffix, found);
        }
      }
    }
  }

  private static String unindented(String code) {
    return code.lines().map(String::strip).collect(joining("\n", "\n", "\n"));
  }
}
