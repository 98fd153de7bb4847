package io.github.batonlock.servers;

import static java.util.Objects.requireNonNullElse;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the SQL servers' programs. The variables {@code POSTGRES_BIN} (a folder), {@code
 * MARIADB_SERVER}, {@code MYSQL_SERVER} and {@code PGBOUNCER} come first; scripts/lib/sql.sh sets
 * them. Without them it looks in the checkout's {@code .tools}, on the PATH and in Debian's places.
 */
final class Programs {
  private Programs() {}

  static Path postgresFolder() {
    String chosen = System.getenv("POSTGRES_BIN");
    return chosen != null
        ? Path.of(chosen)
        : search("POSTGRES_BIN", "postgresql", "initdb").resolve("..").normalize();
  }

  static Path mariaDb() {
    return find("MARIADB_SERVER", "mariadb", "mariadbd");
  }

  static Path mySql() {
    Path program = find("MYSQL_SERVER", "mysql", "mysqld");
    if (program.endsWith("mariadbd")) {
      throw new IllegalStateException("This machine's mysqld is MariaDB. Set MYSQL_SERVER.");
    }
    return program;
  }

  static Path pgBouncer() {
    return find("PGBOUNCER", "pgbouncer", "pgbouncer");
  }

  private static Path find(String variable, String tool, String program) {
    String chosen = System.getenv(variable);
    return chosen != null ? real(Path.of(chosen)) : search(variable, tool, program);
  }

  private static Path search(String variable, String tool, String program) {
    List<Path> folders = new ArrayList<>();
    for (Path up = Path.of("").toAbsolutePath(); up != null; up = up.getParent()) {
      Path installed = up.resolve(".tools").resolve(tool);
      folders.addAll(List.of(installed.resolve("bin"), installed.resolve("usr/sbin")));
    }
    Stream.of(requireNonNullElse(System.getenv("PATH"), "").split(File.pathSeparator))
        .map(Path::of)
        .forEach(folders::add);
    folders.add(Path.of("/usr/sbin"));
    Stream.of(requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]))
        .sorted(Comparator.reverseOrder())
        .forEach(version -> folders.add(version.toPath().resolve("bin")));
    return folders.stream()
        .map(folder -> folder.resolve(program))
        .filter(Files::isExecutable)
        .findFirst()
        .map(Programs::real)
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "Found no %s. Use scripts/test or scripts/matrix, which install it, or set %s."
                        .formatted(program, variable)));
  }

  /** Follows links, because the servers find the rest of their files next to the program. */
  private static Path real(Path program) {
    try {
      return program.toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
