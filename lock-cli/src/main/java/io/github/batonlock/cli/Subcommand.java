package io.github.batonlock.cli;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParentCommand;

/** What the subcommands have in common. Each returns its exit status. */
abstract class Subcommand implements Callable<Integer> {
  @ParentCommand private @Nullable BatonCommand baton;

  final StoreUrl store() {
    return Objects.requireNonNull(baton).store();
  }
}
