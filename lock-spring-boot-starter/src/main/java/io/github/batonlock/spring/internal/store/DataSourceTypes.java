package io.github.batonlock.spring.internal.store;

import java.util.List;
import java.util.stream.Stream;

/** The kinds of {@code DataSource} that Baton tells apart, by name, since each may be absent. */
final class DataSourceTypes {
  static final List<String> ROUTING =
      List.of("org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource");

  static final List<String> UNPOOLED =
      List.of(
          "org.springframework.jdbc.datasource.AbstractDriverBasedDataSource",
          "org.postgresql.ds.PGSimpleDataSource",
          "org.mariadb.jdbc.MariaDbDataSource",
          "com.mysql.cj.jdbc.MysqlDataSource");

  /** It extends an unpooled one, but gives every caller the same connection. */
  static final List<String> ONE_CONNECTION =
      List.of("org.springframework.jdbc.datasource.SingleConnectionDataSource");

  private DataSourceTypes() {}

  static List<String> all() {
    return Stream.of(ROUTING, UNPOOLED, ONE_CONNECTION).flatMap(List::stream).toList();
  }
}
