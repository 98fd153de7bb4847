package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.SqlProduct;

class PostgresTckTest extends SqlTck {
  @Override
  protected String url() {
    return Servers.shared(SqlProduct.POSTGRESQL).url() + OPTIONS;
  }
}
