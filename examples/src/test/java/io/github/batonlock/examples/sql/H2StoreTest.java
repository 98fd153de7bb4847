package io.github.batonlock.examples.sql;

import io.github.batonlock.spi.LockStore;
import io.github.batonlock.tck.LockProviderTck;
import net.jqwik.api.Tag;

/** The kit on the store alone, as for one that has no provider. */
@Tag("slow")
class H2StoreTest extends LockProviderTck {
  @Override
  protected String url() {
    return H2Server.URL;
  }

  @Override
  protected LockStore openStoreUnderTest(String url) {
    return new H2Store(url);
  }
}
