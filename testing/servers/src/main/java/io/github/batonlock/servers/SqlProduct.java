package io.github.batonlock.servers;

/** The databases that a {@link SqlServer} can be. Each is reached through its own JDBC driver. */
public enum SqlProduct {
  POSTGRESQL("jdbc:postgresql", ""),
  MARIADB("jdbc:mariadb", "&sslMode=disable"),
  MYSQL("jdbc:mysql", "&sslMode=DISABLED&allowPublicKeyRetrieval=true");

  private final String scheme;
  private final String optionsWithoutTls;

  SqlProduct(String scheme, String optionsWithoutTls) {
    this.scheme = scheme;
    this.optionsWithoutTls = optionsWithoutTls;
  }

  String url(int port, String database, String user, String password) {
    return "%s://%s:%s/%s?user=%s&password=%s%s"
        .formatted(scheme, Ports.HOST, port, database, user, password, optionsWithoutTls);
  }
}
