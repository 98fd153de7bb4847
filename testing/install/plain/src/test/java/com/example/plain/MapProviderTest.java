package com.example.plain;

import io.github.batonlock.tck.LockProviderTck;

class MapProviderTest extends LockProviderTck {
  @Override
  protected String url() {
    return "map:";
  }
}
