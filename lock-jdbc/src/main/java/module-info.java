/** The provider for PostgreSQL, MySQL and MariaDB. */
module io.github.batonlock.jdbc {
  requires transitive io.github.batonlock;
  requires transitive java.sql;
  requires com.zaxxer.hikari;
  requires static org.jspecify;
  requires static org.postgresql.jdbc;

  exports io.github.batonlock.jdbc;

  // Not API. Unqualified, because the starter may be on the classpath.
  exports io.github.batonlock.jdbc.internal;
  exports io.github.batonlock.jdbc.internal.connection;

  provides io.github.batonlock.spi.LockProvider with
      io.github.batonlock.jdbc.internal.JdbcProvider;
}
