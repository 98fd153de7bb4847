package io.github.batonlock.redis.tck;

class JedisTckTest extends RedisTck {
  @Override
  protected String url() {
    return TckServer.URL;
  }

  @Override
  protected String providerName() {
    return "jedis";
  }
}
