package io.github.batonlock.cli;

import io.github.batonlock.internal.config.Durations;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/**
 * Words the errors in a command line. Picocli's own messages repeat the arguments, and any of those
 * may be a URL with a password, or a piece of one.
 */
final class UsageErrors {
  private static final Pattern OPTION = Pattern.compile("(--[A-Za-z-]{1,20})(=|$)");

  private UsageErrors() {}

  static int report(ParameterException error) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    Terminal.say(describe(error) + " See '" + command + " --help'.");
    return ExitStatus.USAGE;
  }

  /**
   * Picocli overlooks stray words once help is asked for. So {@code run job df -h}, with its {@code
   * --} forgotten, would exit with 0 and not have run.
   */
  static ParseResult refuseStrayWords(ParseResult parsed) {
    for (CommandLine command : parsed.asCommandLineList()) {
      if (!command.getUnmatchedArguments().isEmpty()) {
        throw new UnmatchedArgumentException(command, command.getUnmatchedArguments());
      }
    }
    return parsed;
  }

  static Duration duration(String typed) {
    return Durations.parse(typed)
        .orElseThrow(
            () ->
                new TypeConversionException("a duration with a unit, such as 500ms, 30s or 1h30m"));
  }

  static int count(String typed) {
    if (!typed.strip().matches("0*[1-9]\\d{0,8}")) {
      throw new TypeConversionException("a whole number from 1 to 999999999");
    }
    return Integer.parseInt(typed.strip());
  }

  private static String describe(ParameterException error) {
    if (error instanceof UnmatchedArgumentException unmatched) {
      return unexpected(unmatched);
    }
    if (error instanceof MissingParameterException missing) {
      ArgSpec first = missing.getMissing().get(0);
      return (first.isOption() ? name(first) + " " : "") + first.paramLabel() + " is missing.";
    }
    if (error instanceof OverwrittenOptionException twice) {
      return name(twice.getOverwritten()) + " is given twice.";
    }
    if (error.getCause() instanceof TypeConversionException expected) {
      boolean isFlag = error.getArgSpec().type() == boolean.class; // Picocli has worded that one.
      return name(error.getArgSpec())
          + " takes "
          + (isFlag ? "no value" : expected.getMessage())
          + ".";
    }
    return "The arguments are not valid.";
  }

  private static String unexpected(UnmatchedArgumentException error) {
    Matcher option = OPTION.matcher(error.getUnmatched().stream().findFirst().orElse(""));
    boolean isFirst = error.getCommandLine().getParent() == null;
    if (option.lookingAt()) {
      return "There is no option " + option.group(1) + (isFirst ? " before the subcommand." : ".");
    }
    return switch (error.getCommandLine().getCommandName()) {
      case "baton" -> BatonCommand.CHOOSE;
      case "run" -> "There is an unexpected argument. Put -- before the command.";
      default -> "There is an unexpected argument.";
    };
  }

  private static String name(ArgSpec argument) {
    return argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
  }
}
