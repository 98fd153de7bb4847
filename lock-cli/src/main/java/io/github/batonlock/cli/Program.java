package io.github.batonlock.cli;

import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The user's command, and how to start it with exactly its arguments. */
final class Program {
  /**
   * Java cannot hand a child bytes that its locale lacks. This fixed script gets them as escapes,
   * restores them, and becomes the command. The arguments are only data to it. The x saves a final
   * newline from being cut off.
   */
  private static final String RESTORE_BYTES =
      """
      for baton_word do
        case $baton_word in *\\\\*)
          baton_word=$(printf %bx "$baton_word")
          baton_word=${baton_word%x}
        esac
        shift
        set -- "$@" "$baton_word"
      done
      exec "$@"
      """;

  /** How the JDK words ENOENT, in old versions and in new ones. */
  private static final Pattern NO_SUCH_FILE = Pattern.compile("error(=|: )2\\b");

  private final List<NativeText> words;
  private final String name;

  Program(List<NativeText> words) {
    this.words = words;
    this.name = words.get(0).toString();
  }

  /**
   * Throws if the program surely cannot run. A host that lacks it must not take the lock, which
   * {@code --hold-at-least} would then keep from the hosts that have it.
   */
  void checkRunnable() {
    String file = words.get(0).forChild().orElse(null);
    String path = System.getenv("PATH");
    if (file == null || path == null || NativeText.isGarbled(path)) {
      return; // Java cannot look where the system will.
    }
    List<File> candidates =
        file.contains("/")
            ? List.of(new File(file))
            : Stream.of(path.split(":", -1))
                .map(folder -> new File(folder.isEmpty() ? "." : folder, file))
                .toList();
    if (file.isEmpty() || candidates.stream().noneMatch(File::exists)) {
      throw new CannotRunException(ExitStatus.NOT_FOUND, name, "it was not found");
    }
    if (candidates.stream().noneMatch(found -> found.isFile() && found.canExecute())) {
      throw new CannotRunException(ExitStatus.NOT_RUNNABLE, name, "it is not an executable file");
    }
  }

  ProcessTree start(long fencingToken) {
    ProcessBuilder builder = new ProcessBuilder(commandLine()).inheritIO();
    builder.environment().put("BATON_FENCING_TOKEN", Long.toString(fencingToken));
    try {
      return ProcessTree.start(builder);
    } catch (IOException e) {
      String why = "" + Objects.requireNonNullElse(e.getCause(), e).getMessage();
      boolean missing = NO_SUCH_FILE.matcher(why).find();
      throw new CannotRunException(
          missing ? ExitStatus.NOT_FOUND : ExitStatus.NOT_RUNNABLE,
          name,
          missing ? "it or its interpreter was not found" : why.strip());
    }
  }

  private List<String> commandLine() {
    List<String> direct = words.stream().flatMap(word -> word.forChild().stream()).toList();
    if (direct.size() == words.size()) {
      return direct;
    }
    return Stream.concat(
            Stream.of("/bin/sh", "-c", RESTORE_BYTES, "baton"),
            words.stream().map(NativeText::forPrintf))
        .toList();
  }
}
