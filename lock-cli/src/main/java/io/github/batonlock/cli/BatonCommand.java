package io.github.batonlock.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** {@code baton} itself: the options that all subcommands have, and the store that they name. */
@Command(
    name = "baton",
    description = "Runs a command under a lock that a fleet shares, and shows and frees locks.",
    synopsisSubcommandLabel = "SUBCOMMAND",
    commandListHeading = "%nSubcommands, each with a --help of its own:%n",
    versionProvider = BatonCommand.Version.class,
    footer = {
      "",
      "Example:",
      "  export BATON_URL=redis://cache:6379",
      "  baton run nightly-report -- ./report.sh"
    })
final class BatonCommand implements Callable<Integer> {
  static final String CHOOSE = "Choose a subcommand: run, list, who, free or check.";

  @Option(
      names = "--url",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      description = {
        "The store, with the other nodes' prefix or table:",
        "redis://:PASSWORD@HOST:6379",
        "jdbc:postgresql://HOST/DB?user=U&password=P",
        "The same with jdbc:mariadb: or jdbc:mysql:.",
        "By default, BATON_URL, which ps does not show."
      })
  @Nullable String url;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  @Override
  public Integer call() {
    throw new IllegalArgumentException(CHOOSE + " See 'baton --help'.");
  }

  StoreUrl store() {
    return url != null ? StoreUrl.of("--url", url) : StoreUrl.fromEnvironment();
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"baton " + Main.class.getPackage().getImplementationVersion()};
    }
  }
}
