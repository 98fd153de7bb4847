package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.SqlProduct;
import net.jqwik.api.Tag;

@Tag("slow")
class MySqlTckTest extends SqlTck {
  @Override
  protected String url() {
    return Servers.shared(SqlProduct.MYSQL).url() + OPTIONS;
  }
}
