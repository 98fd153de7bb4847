package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.SqlProduct;

class MariaDbTckTest extends SqlTck {
  @Override
  protected String url() {
    return Servers.shared(SqlProduct.MARIADB).url() + OPTIONS;
  }
}
