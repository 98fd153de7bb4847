package io.github.batonlock.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.IsolatedLoader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.tools.ToolProvider;

/** The engine with some source files changed, compiled and loaded apart from the real one. */
final class PatchedEngine {
  private static final Path SOURCES = Path.of("src/main/java/io/github/batonlock/internal/engine");

  private final Path directory;
  private final Map<String, String> sources = new HashMap<>();
  private String file;

  PatchedEngine(Path directory) {
    this.directory = directory;
  }

  /** Picks the file for the replacements that follow. */
  PatchedEngine in(String name) throws IOException {
    file = name;
    sources.put(file, Files.readString(SOURCES.resolve(file)));
    return this;
  }

  PatchedEngine replace(String original, String replacement) {
    assertThat(sources.get(file)).as("%s, to be patched", file).containsOnlyOnce(original);
    sources.put(file, sources.get(file).replace(original, replacement));
    return this;
  }

  /** The seed and the report of the first simulated run that shows the fault. */
  @SuppressWarnings("unchecked")
  Optional<Map.Entry<Integer, String>> firstRunWith(Scenario.Kind kind, Fault fault, int seeds)
      throws Exception {
    compile();
    try (var loader = IsolatedLoader.with(directory)) {
      Object run =
          loader
              .loadClass(Scenario.class.getName())
              .getMethod("firstRunWith", String.class, String.class, int.class)
              .invoke(null, kind.name(), fault.name(), seeds);
      return (Optional<Map.Entry<Integer, String>>) run;
    }
  }

  private void compile() throws IOException {
    String classPath = System.getProperty("java.class.path");
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", classPath, "-d", directory.toString()));
    for (var source : sources.entrySet()) {
      Path patched = Files.writeString(directory.resolve(source.getKey()), source.getValue());
      arguments.add(patched.toString());
    }
    var errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler()
            .run(null, errors, errors, arguments.toArray(String[]::new));
    assertThat(status).as(errors.toString(StandardCharsets.UTF_8)).isZero();
  }
}
