package io.github.batonlock.jdbc.tests;

import io.github.batonlock.servers.PgBouncer;
import io.github.batonlock.servers.SqlProduct;
import net.jqwik.api.Tag;

@Tag("slow")
class PgBouncerTckTest extends SqlTck {
  @Override
  protected String url() {
    return Pooler.URL + OPTIONS;
  }

  /** Starts on first use. */
  private static final class Pooler {
    static final String URL = PgBouncer.inFrontOf(Servers.shared(SqlProduct.POSTGRESQL)).url();
  }
}
