package io.github.batonlock.chaos;

import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;

/** One SQL server. Its commits survive a crash, so it records no loss and nothing is excused. */
final class Database implements Servers {
  private final SqlServer server;

  Database(SqlProduct product) {
    server = SqlServer.start(product);
  }

  @Override
  public String url() {
    return server.url();
  }

  @Override
  public String providerFor(int worker) {
    return "jdbc";
  }

  @Override
  public Network newNetwork() {
    return new Network(server);
  }

  @Override
  public void inflict(Fault fault) throws InterruptedException {
    switch (fault.kind()) {
      case KILL_CONNECTIONS -> server.killConnections();
      case FREEZE_DATABASE -> {
        server.freeze();
        fault.last();
        server.thaw();
      }
      case CRASH, OUTAGE -> {
        server.kill();
        fault.last();
        server.restart();
      }
      default -> throw new IllegalArgumentException(fault + " does not apply to " + server);
    }
  }

  /** The rows that still hold a lock. The others keep the last token until they are swept. */
  @Override
  public Map<String, Long> contents() {
    String millisLeft =
        server.product() == SqlProduct.POSTGRESQL
            ? "EXTRACT(EPOCH FROM expires_at - now()) * 1000"
            : "TIMESTAMPDIFF(MICROSECOND, UTC_TIMESTAMP(6), expires_at) / 1000";
    String query =
        "SELECT name, sharer, %1$s FROM baton_locks WHERE owner IS NOT NULL AND %1$s > 0";
    try (Connection connection = server.admin();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query.formatted(millisLeft))) {
      Map<String, Long> held = new HashMap<>();
      while (rows.next()) {
        String row = rows.getString(1) + "/" + rows.getString(2);
        held.put(row.replace(' ', '_'), (long) rows.getDouble(3));
      }
      return held;
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot read the table of " + server, e);
    }
  }

  @Override
  public Map<String, String> logs() {
    return Map.of("database", server.log());
  }

  @Override
  public void close() {
    server.close();
  }
}
