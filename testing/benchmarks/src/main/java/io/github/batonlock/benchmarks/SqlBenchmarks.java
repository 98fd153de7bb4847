package io.github.batonlock.benchmarks;

import io.github.batonlock.Locks;
import io.github.batonlock.proxy.FaultProxy;
import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import java.time.Duration;
import java.util.List;

/** The part {@code sql}: PostgreSQL and MariaDB, each with its default durability. */
public final class SqlBenchmarks {
  private record Database(SqlServer server, FaultProxy delayed, String title, String versionQuery)
      implements Arena {
    @Override
    public String url(Workload workload) {
      return server.url(workload.delayed ? delayed.port() : server.port());
    }

    @Override
    public String describe() {
      return "%s %s, with pools of %d connections."
          .formatted(title, server.text(versionQuery), SqlClients.POOL_SIZE);
    }
  }

  private SqlBenchmarks() {}

  static void run(boolean quick) throws Exception {
    try (SqlServer postgres = SqlServer.startDurable(SqlProduct.POSTGRESQL);
        SqlServer mariaDb = SqlServer.startDurable(SqlProduct.MARIADB);
        FaultProxy toPostgres = delayed(postgres);
        FaultProxy toMariaDb = delayed(mariaDb)) {
      Database onPostgres = new Database(postgres, toPostgres, "PostgreSQL", "SHOW server_version");
      Database onMariaDb = new Database(mariaDb, toMariaDb, "MariaDB", "SELECT version()");
      SqlClients.createTables(postgres);
      SqlClients.createTables(mariaDb);
      Pace pace = quick ? Pace.QUICK : Pace.SQL;
      System.out.println(Contest.run(onPostgres, Field.runOrSkip(), pace).tables());
      System.out.println(Contest.run(onMariaDb, Field.runOrSkip(), pace).tables());
      System.out.println(Contest.run(onPostgres, Field.waitingOnSql(), pace).tables());

      // Both at once, because holding is mostly waiting.
      System.out.println(ManyLeases.HEADER);
      try (ChildProcess first = holder(onPostgres, quick);
          ChildProcess second = holder(onMariaDb, quick)) {
        Jvm.printOutput(first, "Holding leases on PostgreSQL");
        Jvm.printOutput(second, "Holding leases on MariaDB");
      }
    }
  }

  private static FaultProxy delayed(SqlServer server) {
    FaultProxy proxy = FaultProxy.to(server);
    proxy.addLatency(Duration.ofMillis(1));
    return proxy;
  }

  private static ChildProcess holder(Database database, boolean quick) throws Exception {
    return Jvm.launch(
        SqlBenchmarks.class, List.of(database.title, database.server.url(), "" + quick));
  }

  /** Holds the leases. Takes the database's title, its URL, and whether to be quick. */
  public static void main(String[] args) {
    boolean quick = Boolean.parseBoolean(args[2]);
    Jvm.runAndExit(
        () -> {
          try (Locks locks = SqlClients.open(args[1])) {
            ManyLeases.hold(locks, args[0], quick ? 1000 : 10_000, quick);
          }
        });
  }
}
