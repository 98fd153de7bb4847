package io.github.batonlock.servers;

import static io.github.batonlock.servers.SqlServer.DATABASE;
import static io.github.batonlock.servers.SqlServer.PASSWORD;
import static io.github.batonlock.servers.SqlServer.USER;
import static io.github.batonlock.testing.Eventually.awaitProcesses;

import java.nio.file.Path;
import java.util.List;

/** PgBouncer in transaction mode: each transaction may run in another session of the server. */
public final class PgBouncer implements AutoCloseable {
  private final int port = Ports.reserve();
  private final SqlServer postgres;
  private final ChildProcess process;

  private PgBouncer(SqlServer postgres) {
    this.postgres = postgres;
    Path folder = Scratch.newFolder("pgbouncer");
    Path users = Scratch.write(folder.resolve("users"), "\"" + USER + "\" \"" + PASSWORD + "\"\n");
    Path config =
        Scratch.write(
            folder.resolve("pgbouncer.ini"),
            """
            [databases]
            %1$s = host=%2$s port=%3$s
            [pgbouncer]
            listen_addr = %2$s
            listen_port = %4$s
            unix_socket_dir =
            auth_type = scram-sha-256
            auth_file = %5$s
            pool_mode = transaction
            default_pool_size = 4
            server_round_robin = 1
            max_client_conn = 300
            ignore_startup_parameters = extra_float_digits
            """
                .formatted(DATABASE, Ports.HOST, postgres.port(), port, users));
    Path log = folder.resolve("pgbouncer.log");
    List<String> command = List.of(Programs.pgBouncer().toString(), config.toString());
    process = ChildProcess.startServer(OrdinaryUser.command(folder, command), log, "KILL");
    awaitProcesses("PgBouncer listens")
        .until(() -> !process.process().isAlive() || Scratch.read(log).contains("process up"));
    if (!process.process().isAlive()) {
      throw new IllegalStateException("PgBouncer did not start:\n" + Scratch.read(log));
    }
  }

  /** Starts one with four connections to the server, and waits until it listens. */
  public static PgBouncer inFrontOf(SqlServer postgres) {
    return new PgBouncer(postgres);
  }

  public int port() {
    return port;
  }

  /** Like {@link SqlServer#url()}, through PgBouncer. */
  public String url() {
    return postgres.url(port);
  }

  @Override
  public void close() {
    process.close();
  }
}
