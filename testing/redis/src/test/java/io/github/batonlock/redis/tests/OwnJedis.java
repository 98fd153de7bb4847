package io.github.batonlock.redis.tests;

import static java.util.stream.Collectors.toSet;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.jedis.JedisStore;
import io.github.batonlock.spi.LockStore;
import java.security.GeneralSecurityException;
import java.util.Set;
import javax.net.ssl.SSLContext;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisCluster;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;

/** An application's Jedis client, of the class that is usual in the version on the class path. */
record OwnJedis(UnifiedJedis jedis, RedisOptions options) implements OwnClient {
  public static final class Provider extends AsProvider {
    @Override
    public String name() {
      return ClientKind.OWN_JEDIS.provider();
    }

    @Override
    OwnClient client(RedisSettings settings) {
      return of(settings);
    }
  }

  static OwnJedis of(RedisSettings settings) {
    try {
      Plan plan =
          new Plan(
              settings,
              settings.endpoints().stream()
                  .map(at -> new HostAndPort(at.host(), at.port()))
                  .collect(toSet()),
              config(settings, settings.credentials(), settings.database()),
              config(settings, settings.sentinelCredentials(), 0));
      boolean hasBuilders = UnifiedJedis.class.getResource("RedisClient.class") != null;
      return new OwnJedis(
          hasBuilders ? Builders.build(plan) : Constructors.build(plan), settings.options());
    } catch (ReflectiveOperationException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public LockStore store() {
    return JedisStore.of(jedis, options);
  }

  @Override
  public String get(String key) {
    return jedis.get(key);
  }

  @Override
  public void close() {
    jedis.close();
  }

  @SuppressWarnings("deprecation") // The one way to set up TLS that Jedis 6 and 8 share.
  private static JedisClientConfig config(RedisSettings settings, Credentials login, int database)
      throws GeneralSecurityException {
    var config = DefaultJedisClientConfig.builder();
    config.user(login.user()).password(login.password()).database(database);
    if (settings.tls() != null) {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, settings.tls().trust().getTrustManagers(), null);
      config.ssl(true).sslSocketFactory(context.getSocketFactory());
    }
    return config.build();
  }

  private record Plan(
      RedisSettings settings,
      Set<HostAndPort> hosts,
      JedisClientConfig config,
      JedisClientConfig sentinelConfig) {}

  /** Jedis 8. */
  private static final class Builders {
    static UnifiedJedis build(Plan plan) {
      return switch (plan.settings.kind()) {
        case STANDALONE ->
            RedisClient.builder()
                .hostAndPort(plan.hosts.iterator().next())
                .clientConfig(plan.config)
                .build();
        case SENTINEL ->
            RedisSentinelClient.builder()
                .masterName(plan.settings.masterName())
                .sentinels(plan.hosts)
                .sentinelClientConfig(plan.sentinelConfig)
                .clientConfig(plan.config)
                .build();
        case CLUSTER ->
            RedisClusterClient.builder().nodes(plan.hosts).clientConfig(plan.config).build();
      };
    }
  }

  /** Jedis 6, by reflection since the tests are compiled against 8. */
  private static final class Constructors {
    @SuppressWarnings("deprecation")
    static UnifiedJedis build(Plan plan) throws ReflectiveOperationException {
      Class<?> config = JedisClientConfig.class;
      return switch (plan.settings.kind()) {
        case STANDALONE ->
            type("JedisPooled")
                .getConstructor(HostAndPort.class, config)
                .newInstance(plan.hosts.iterator().next(), plan.config);
        case SENTINEL ->
            type("JedisSentineled")
                .getConstructor(String.class, config, Set.class, config)
                .newInstance(
                    plan.settings.masterName(), plan.config, plan.hosts, plan.sentinelConfig);
        case CLUSTER -> new JedisCluster(plan.hosts, plan.config);
      };
    }

    private static Class<? extends UnifiedJedis> type(String name) throws ClassNotFoundException {
      return Class.forName("redis.clients.jedis." + name).asSubclass(UnifiedJedis.class);
    }
  }
}
