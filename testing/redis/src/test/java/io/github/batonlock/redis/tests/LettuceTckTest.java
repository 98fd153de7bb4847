package io.github.batonlock.redis.tests;

class LettuceTckTest extends RedisTck {
  @Override
  protected String url() {
    return TckServer.URL;
  }

  @Override
  protected String providerName() {
    return "lettuce";
  }
}
