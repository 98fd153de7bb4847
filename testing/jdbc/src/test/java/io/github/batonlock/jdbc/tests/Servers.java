package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.SqlProduct;
import io.github.batonlock.servers.SqlServer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** One server of each product, for the tests that do it no harm. It ends with this JVM. */
final class Servers {
  private static final Map<SqlProduct, SqlServer> STARTED = new ConcurrentHashMap<>();

  private Servers() {}

  /** The matrix sets the property. */
  static Stream<SqlProduct> products() {
    String chosen = System.getProperty("sql.products", "POSTGRESQL,MARIADB");
    return Stream.of(chosen.split(",")).map(SqlProduct::valueOf);
  }

  static SqlServer shared(SqlProduct product) {
    return STARTED.computeIfAbsent(product, Servers::start);
  }

  private static SqlServer start(SqlProduct product) {
    SqlServer server = SqlServer.start(product);
    if (product == SqlProduct.POSTGRESQL) { // Before version 15, every user may create tables.
      server.execute(
          "REVOKE CREATE ON SCHEMA public FROM PUBLIC",
          "GRANT CREATE ON SCHEMA public TO " + SqlServer.USER);
    }
    return server;
  }
}
