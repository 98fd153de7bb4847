package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.awaitProcesses;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One Redis process on a free loopback port, which it keeps across restarts.
 *
 * <p>The program is {@code redis-server} from the PATH, or whatever the environment variable {@code
 * REDIS_SERVER} names, such as {@code valkey-server}.
 */
public final class RedisServer implements AutoCloseable {
  private static final List<String> DATA_SERVER_DEFAULTS =
      List.of(
          "save \"\"",
          "masteruser " + Admin.USER,
          "masterauth " + Admin.PASSWORD,
          "repl-diskless-sync yes",
          "repl-diskless-sync-delay 0");

  private final int port = Ports.reserve();
  private final Path folder = Scratch.newFolder("redis-" + port);
  private final ServerConfig config;
  private final boolean sentinel;
  private volatile ChildProcess process;

  private RedisServer(ServerConfig config, boolean sentinel) {
    this.config = config;
    this.sentinel = sentinel;
    List<String> lines = new ArrayList<>(sentinel ? List.of() : DATA_SERVER_DEFAULTS);
    lines.add("dir " + ServerConfig.quote(folder));
    lines.addAll(config.linesFor(port));
    Scratch.write(folder.resolve("redis.conf"), String.join("\n", lines) + "\n");
    process = launch();
  }

  /** Starts a server with these extra lines of {@code redis.conf}, and waits until it answers. */
  public static RedisServer start(String... configLines) {
    return start(ServerConfig.defaults().with(configLines));
  }

  /** Starts a server, and waits until it answers. */
  public static RedisServer start(ServerConfig config) {
    return new RedisServer(config, false).awaitReady();
  }

  static RedisServer startSentinel(ServerConfig config) {
    return new RedisServer(config, true).awaitReady();
  }

  /** Starts a replica of this server, with the same settings, and waits until it is in step. */
  public RedisServer startReplica() {
    RedisServer replica = start(config.with("replicaof " + Ports.HOST + " " + port));
    try {
      replica.awaitReplicating(this);
      return replica;
    } catch (RuntimeException e) {
      replica.close();
      throw e;
    }
  }

  /** Always {@code 127.0.0.1}. */
  public String host() {
    return Ports.HOST;
  }

  /** The port for clients. */
  public int port() {
    return port;
  }

  /** {@code 127.0.0.1:PORT}. */
  public String address() {
    return host() + ":" + port;
  }

  /** {@code redis://127.0.0.1:PORT}, or {@code rediss://…}; without credentials. */
  public String url() {
    return config.scheme() + "://" + address();
  }

  /** Opens a connection that may do everything. The caller closes it. */
  public Admin admin() {
    return Admin.connect(config.sockets(), port);
  }

  /** Runs one command on a connection of its own; see {@link Admin#call}. */
  public @Nullable Object call(Object... command) {
    try (Admin admin = admin()) {
      return admin.call(command);
    }
  }

  /** Runs a command that answers with a string. */
  public String text(Object... command) {
    return (String) requireNonNull(call(command), "Redis answered nil");
  }

  /** Runs a command that answers with an integer. */
  public long number(Object... command) {
    return (Long) requireNonNull(call(command), "Redis answered nil");
  }

  /** Runs a command that answers with a flat list. */
  public List<String> list(Object... command) {
    List<?> items = (List<?>) requireNonNull(call(command), "Redis answered nil");
    return items.stream().map(String::valueOf).toList();
  }

  /** One field of {@code INFO}, or "" if there is none of that name. */
  public String info(String field) {
    return text("INFO", "everything")
        .lines()
        .filter(line -> line.startsWith(field + ":"))
        .map(line -> line.substring(field.length() + 1))
        .findFirst()
        .orElse("");
  }

  /** Whether the process exists, frozen or not. */
  public boolean isRunning() {
    return process.process().isAlive();
  }

  /** Whether the server runs and calls itself a master. */
  public boolean isMaster() {
    return isRunning() && info("role").equals("master");
  }

  /** Saves the data and shuts down in good order. */
  public void stop() {
    try (Admin admin = admin()) {
      admin.send("SHUTDOWN", "SAVE");
      awaitState(this + " has shut down", () -> !isRunning());
    }
  }

  /** Ends the process at once, as a crash does. */
  public void kill() {
    process.kill();
  }

  /** Starts again with its data: stops first if running, else loads what was last saved. */
  public void restart() {
    if (isRunning()) {
      stop();
    }
    process = launch();
    awaitReady();
  }

  /** Starts again with no data, after a kill if it was running. */
  public void restartEmpty() {
    kill();
    try (var files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (file.toString().matches(".*\\.(rdb|aof|manifest)")) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    restart();
  }

  /** Suspends the process: connections are still accepted, and nothing is answered. */
  public void freeze() {
    process.freeze();
  }

  /** Ends a {@link #freeze}. */
  public void thaw() {
    process.thaw();
  }

  /** All that the server has logged. */
  public String log() {
    return Scratch.read(folder.resolve("redis.log"));
  }

  @Override
  public void close() {
    kill();
  }

  @Override
  public String toString() {
    return "Redis at " + address();
  }

  /** Waits until this replica has all that the master has written so far, and acknowledges it. */
  public void awaitReplicating(RedisServer master) {
    awaitState(
        this + " replicates " + master,
        () -> {
          try (Admin admin = master.admin()) {
            // WAIT speaks for this connection's writes, and a PUBLISH leaves no key behind.
            admin.call("PUBLISH", "test-servers", "sync");
            admin.call("WAIT", master.info("connected_slaves"), 200);
          }
          long written = Long.parseLong(master.info("master_repl_offset"));
          // After a full sync, the master streams nothing until the first acknowledgement.
          return master.info("slave0").matches(".*state=online,offset=[1-9].*")
              && info("master_port").equals(Integer.toString(master.port))
              && info("master_link_status").equals("up")
              && Long.parseLong(info("slave_repl_offset")) >= written;
        });
  }

  /** Waits for servers to reach a state. One that is down or refuses counts as "not yet". */
  static void awaitState(String state, BooleanSupplier reached) {
    awaitProcesses(state)
        .ignoreExceptionsMatching(
            e -> e instanceof UncheckedIOException || e instanceof Admin.ErrorReply)
        .until(reached::getAsBoolean);
  }

  private ChildProcess launch() {
    String program = requireNonNullElse(System.getenv("REDIS_SERVER"), "redis-server");
    var command = new ProcessBuilder(program, folder.resolve("redis.conf").toString());
    if (sentinel) {
      command.command().add("--sentinel");
    }
    command.redirectErrorStream(true);
    command.redirectOutput(Redirect.appendTo(folder.resolve("redis.log").toFile()));
    try {
      return ChildProcess.start(command);
    } catch (IOException e) {
      throw new IllegalStateException(
          "Cannot run "
              + program
              + ". Use scripts/test, which installs Redis; or put redis-server on the PATH; or set"
              + " REDIS_SERVER to the path of a redis-server or valkey-server.",
          e);
    }
  }

  private RedisServer awaitReady() {
    try {
      awaitState(this + " answers", () -> !isRunning() || "PONG".equals(call("PING")));
    } catch (RuntimeException e) {
      kill();
      throw e;
    }
    if (!isRunning()) {
      throw new IllegalStateException(this + " did not start:\n" + log());
    }
    return this;
  }
}
