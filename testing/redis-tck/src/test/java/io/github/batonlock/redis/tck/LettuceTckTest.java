package io.github.batonlock.redis.tck;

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
