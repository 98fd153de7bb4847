package io.github.batonlock.cli;

import io.github.batonlock.internal.time.Deadline;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * A command and the processes that it has started.
 *
 * <p>Java cannot start a process group, and a group of its own would cut the command off from the
 * terminal. So the members are found by their parents. One whose parent has died is found, on
 * Linux, by a variable that it inherited from the command.
 */
final class ProcessTree {
  static final int GRACE_SECONDS = 3;
  private static final Duration GRACE = Duration.ofSeconds(GRACE_SECONDS);
  private static final long POLL_MILLIS = 20;

  private final Process root;
  private final String marker;
  private final Set<ProcessHandle> members = new LinkedHashSet<>();

  private ProcessTree(Process root, String marker) {
    this.root = root;
    this.marker = marker;
    members.add(root.toHandle());
  }

  static ProcessTree start(ProcessBuilder builder) throws IOException {
    // The name is the unique part, so that a baton inside the command does not overwrite it.
    String variable = "BATON_RUN_" + UUID.randomUUID().toString().replace("-", "");
    builder.environment().put(variable, "1");
    return new ProcessTree(builder.start(), variable + "=1");
  }

  Process root() {
    return root;
  }

  /**
   * Sends SIGTERM to all, and SIGKILL to those that outlast the grace or were started during it.
   */
  void end() throws InterruptedException {
    running().forEach(ProcessHandle::destroy);
    if (!awaitEnd(process -> {}) && !awaitEnd(ProcessHandle::destroyForcibly)) {
      Terminal.say(
          "Warning: These processes of the command could not be ended: "
              + running().stream().map(ProcessHandle::pid).toList());
    }
  }

  private boolean awaitEnd(Consumer<ProcessHandle> withEachRunning) throws InterruptedException {
    Deadline deadline = Deadline.after(GRACE);
    // A search misses a process that forks and exits under it, so it takes two that find none.
    for (int empty = 0; empty < 2; ) {
      List<ProcessHandle> running = running();
      running.forEach(withEachRunning);
      empty = running.isEmpty() ? empty + 1 : 0;
      if (empty == 0 && deadline.hasPassed()) {
        return false;
      }
      Thread.sleep(POLL_MILLIS);
    }
    return true;
  }

  /**
   * Parents come before their children, so that a shell is ended before it starts its next step.
   */
  private List<ProcessHandle> running() {
    Map<ProcessHandle, List<ProcessHandle>> children = new HashMap<>();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      process
          .parent()
          .ifPresent(
              parent -> children.computeIfAbsent(parent, none -> new ArrayList<>()).add(process));
    }
    // An orphan is adopted by baton, or by one of its ancestors, the last of which is process 1.
    Stream.concat(ancestry(ProcessHandle.current()), ProcessHandle.of(1).stream())
        .distinct()
        .flatMap(adopter -> children.getOrDefault(adopter, List.of()).stream())
        .filter(this::isMarked)
        .forEach(members::add);
    List.copyOf(members).forEach(member -> addDescendants(member, children));
    members.removeIf(member -> !member.isAlive());
    return members.stream().filter(member -> !ProcFiles.isZombie(member)).toList();
  }

  private void addDescendants(
      ProcessHandle parent, Map<ProcessHandle, List<ProcessHandle>> children) {
    for (ProcessHandle child : children.getOrDefault(parent, List.of())) {
      if (members.add(child)) {
        addDescendants(child, children);
      }
    }
  }

  private boolean isMarked(ProcessHandle process) {
    boolean olderThanBaton = startOf(process).isBefore(startOf(ProcessHandle.current()));
    return !olderThanBaton && ProcFiles.entries(process, "environ").contains(marker);
  }

  private static Instant startOf(ProcessHandle process) {
    return process.info().startInstant().orElse(Instant.EPOCH);
  }

  private static Stream<ProcessHandle> ancestry(ProcessHandle process) {
    return Stream.concat(
        Stream.of(process), process.parent().stream().flatMap(ProcessTree::ancestry));
  }
}
