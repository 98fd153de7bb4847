package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class BoundaryTest {
  private static final Path STARTER = Path.of("../../../lock-spring-boot-starter/src/main/java");
  private static final Pattern FOREIGN_INTERNAL_PACKAGE =
      Pattern.compile("io\\.github\\.batonlock\\.(?!spring\\.)([a-z]+\\.)*internal(\\.[a-z]+)*");

  @Test
  void theStarterUsesOnlyTheInternalPackagesThatAreMeantForIt() throws IOException {
    Set<String> used = new TreeSet<>();
    try (var files = Files.walk(STARTER)) {
      for (Path source : files.filter(Files::isRegularFile).toList()) {
        FOREIGN_INTERNAL_PACKAGE
            .matcher(Files.readString(source))
            .results()
            .forEach(name -> used.add(name.group()));
      }
    }

    assertThat(used)
        .containsExactly(
            "io.github.batonlock.internal",
            "io.github.batonlock.jdbc.internal",
            "io.github.batonlock.jdbc.internal.connection",
            "io.github.batonlock.reactor.internal",
            "io.github.batonlock.redis.internal.integration");
  }
}
