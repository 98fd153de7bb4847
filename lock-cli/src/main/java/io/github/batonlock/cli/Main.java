package io.github.batonlock.cli;

import java.time.Duration;
import picocli.CommandLine;

/** The entry point of the runnable jar. */
public final class Main {
  private Main() {}

  /** Runs {@code baton} with these arguments, and ends the JVM with its exit status. */
  public static void main(String[] args) {
    if (NativeText.isGarbled(System.getProperty("user.dir"))) {
      // Java 17's logging fails to start in a folder whose name the locale cannot read. This does
      // not change the real working directory, which the command inherits.
      System.setProperty("user.dir", "/");
    }
    System.exit(execute(args));
  }

  private static int execute(String[] args) {
    try {
      Arguments arguments = Arguments.of(NativeText.arguments(args));
      int status = parser(arguments).execute(arguments.own().toArray(String[]::new));
      if (Terminal.OUT.checkError()) {
        Terminal.say("Could not write to standard output.");
        return ExitStatus.FAILED;
      }
      return status;
    } catch (IllegalArgumentException e) {
      return report(e);
    }
  }

  private static CommandLine parser(Arguments arguments) {
    return new CommandLine(new BatonCommand())
        .addSubcommand(new RunCommand(arguments.command()))
        .addSubcommand(new ListCommand())
        .addSubcommand(new WhoCommand())
        .addSubcommand(new FreeCommand())
        .addSubcommand(new CheckCommand())
        .setExpandAtFiles(false)
        .setOut(Terminal.OUT)
        .registerConverter(Duration.class, UsageErrors::duration)
        .registerConverter(int.class, UsageErrors::count)
        .setExecutionStrategy(
            parsed -> new CommandLine.RunLast().execute(UsageErrors.refuseStrayWords(parsed)))
        .setParameterExceptionHandler((error, args) -> UsageErrors.report(error))
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure));
  }

  private static int report(Exception failure) {
    int status = ExitStatus.of(failure);
    Terminal.say(status == ExitStatus.FAILED ? failure.toString() : "" + failure.getMessage());
    return status;
  }
}
