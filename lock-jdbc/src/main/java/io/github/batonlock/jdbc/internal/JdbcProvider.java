package io.github.batonlock.jdbc.internal;

import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;

/** Serves {@code jdbc:postgresql:}, {@code jdbc:mysql:} and {@code jdbc:mariadb:} URLs. */
public final class JdbcProvider implements LockProvider {
  /** For {@link java.util.ServiceLoader}. */
  public JdbcProvider() {}

  @Override
  public String name() {
    return "jdbc";
  }

  /** Other JDBC URLs are left to providers that people write for their own databases. */
  @Override
  public boolean supports(String url) {
    return DriverKind.of(url).isPresent();
  }

  @Override
  public LockStore open(StoreConfig config) {
    if (config.url().isEmpty()) {
      throw new IllegalArgumentException(
          "The provider jdbc has no default database. Set baton.url or BATON_URL to a JDBC URL, or"
              + " use JdbcStore.of(dataSource).");
    }
    JdbcUrl url = JdbcUrl.parse(config.url().get());
    return OwnPool.open(url, url.options());
  }
}
