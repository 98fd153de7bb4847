package io.github.batonlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.IsolatedLoader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import javax.tools.ToolProvider;

/** The engine with one of its source files changed, compiled and loaded apart from the real one. */
final class PatchedEngine {
  private static final Path SOURCES = Path.of("src/main/java/io/github/batonlock/internal/engine");

  private final Path directory;
  private final String file;
  private String source;

  PatchedEngine(Path directory, String file) throws IOException {
    this.directory = directory;
    this.file = file;
    this.source = Files.readString(SOURCES.resolve(file));
  }

  PatchedEngine replace(String original, String replacement) {
    assertThat(source).as("%s, to be patched", file).containsOnlyOnce(original);
    source = source.replace(original, replacement);
    return this;
  }

  /** The seed and the report of the first simulated run that shows the fault. */
  @SuppressWarnings("unchecked")
  Optional<Map.Entry<Integer, String>> firstRunWith(Fault fault, int seeds) throws Exception {
    compile();
    try (var loader = IsolatedLoader.with(directory)) {
      Object run =
          loader
              .loadClass(Simulation.class.getName())
              .getMethod("firstRunWith", String.class, int.class)
              .invoke(null, fault.name(), seeds);
      return (Optional<Map.Entry<Integer, String>>) run;
    }
  }

  private void compile() throws IOException {
    Path patched = Files.writeString(directory.resolve(file), source);
    String classPath = System.getProperty("java.class.path");
    String[] arguments = {
      "-proc:none", "-cp", classPath, "-d", directory.toString(), patched.toString()
    };
    var errors = new ByteArrayOutputStream();
    int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments);
    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
  }
}
