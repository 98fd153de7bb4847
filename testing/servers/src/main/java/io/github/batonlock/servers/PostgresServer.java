package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** PostgreSQL, which has a process for each connection. */
final class PostgresServer extends SqlServer {
  private final Path programs = Programs.postgresFolder();
  private final Path data = folder().resolve("data");

  PostgresServer() {
    super(SqlProduct.POSTGRESQL);
  }

  @Override
  public void killConnections() {
    execute(
        """
        SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity
        WHERE backend_type = 'client backend' AND usename <> current_user
        """);
  }

  @Override
  public void kill() {
    if (isRunning()) {
      List<ProcessHandle> children = freezeAll();
      children.forEach(ProcessHandle::destroyForcibly);
      super.kill();
      // It refuses to start while any of them is there. An unreaped one has no command.
      awaitProcesses("PostgreSQL's processes have ended")
          .until(() -> children.stream().allMatch(child -> child.info().command().isEmpty()));
    }
  }

  @Override
  public void freeze() {
    freezeAll();
  }

  @Override
  public void thaw() {
    signal("CONT", children());
    super.thaw();
  }

  /** Shuts down at once. A kill would leave a segment of shared memory behind. */
  @Override
  public void close() {
    if (isRunning()) {
      thaw();
      process().signal("QUIT");
      awaitProcesses(this + " has shut down").until(() -> !isRunning());
    }
  }

  @Override
  List<String> quickSettings() {
    return List.of("fsync=off", "full_page_writes=off", "shared_buffers=32MB");
  }

  @Override
  void initialize(List<String> settings) {
    Path password = Scratch.write(folder().resolve("password"), ADMIN_PASSWORD);
    ChildProcess.run(
        OrdinaryUser.command(
            folder(),
            List.of(
                programs.resolve("initdb").toString(),
                "--pgdata=" + data,
                "--username=" + ADMIN,
                "--pwfile=" + password,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--locale=C",
                "--no-sync")));
  }

  @Override
  ChildProcess launch(List<String> settings) {
    List<String> command = new ArrayList<>();
    command.addAll(
        List.of(
            programs.resolve("postgres").toString(),
            "-D",
            data.toString(),
            "--listen_addresses=" + Ports.HOST,
            "--port=" + port(),
            "--unix_socket_directories=",
            "--max_connections=300",
            // In the data folder, so that a kill leaves nothing in /dev/shm.
            "--dynamic_shared_memory_type=mmap"));
    settings.forEach(setting -> command.add("--" + setting));
    // On SIGQUIT it ends its children, even frozen ones, and frees its shared memory.
    return ChildProcess.startServer(OrdinaryUser.command(folder(), command), logFile(), "QUIT");
  }

  @Override
  String systemDatabase() {
    return "postgres";
  }

  @Override
  String[] userAndDatabase() {
    return new String[] {
      "CREATE USER " + USER + " PASSWORD '" + PASSWORD + "'",
      "CREATE DATABASE " + DATABASE + " OWNER " + USER
    };
  }

  private boolean isRunning() {
    return process().process().isAlive();
  }

  /** Freezes the parent first, so that it starts no child meanwhile. Returns the children. */
  private List<ProcessHandle> freezeAll() {
    super.freeze();
    List<ProcessHandle> children = children();
    signal("STOP", children);
    return children;
  }

  private List<ProcessHandle> children() {
    return process().process().children().toList();
  }

  private static void signal(String name, List<ProcessHandle> children) {
    String ids = children.stream().map(child -> " " + child.pid()).collect(joining());
    // On a server that is not frozen, a child may be gone by now.
    ChildProcess.run(List.of("sh", "-c", "kill -" + name + ids + " || true"));
  }
}
