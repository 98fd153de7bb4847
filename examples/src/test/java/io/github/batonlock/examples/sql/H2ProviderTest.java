package io.github.batonlock.examples.sql;

import io.github.batonlock.tck.LockProviderTck;

class H2ProviderTest extends LockProviderTck {
  @Override
  protected String url() {
    return H2Server.URL;
  }
}
