package io.github.batonlock.spring;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Kind;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeanWrapper;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.context.ApplicationContext;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;

/**
 * Reads where the application's Redis is from its connection factory. Properties, service
 * connections and hand-made beans all end up there, and its type is the same in both Boots.
 */
final class ConnectionFactories {
  /** Boot 3's and Boot 4's. A factory does not give its trust material back, so these must. */
  private static final List<String> CONNECTION_DETAILS =
      List.of(
          "org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails",
          "org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails");

  private ConnectionFactories() {}

  /** Null if the application has no factory. */
  static @Nullable RedisSettings settings(ApplicationContext context) {
    var factories = context.getBeanProvider(RedisConnectionFactory.class);
    RedisConnectionFactory bean = factories.getIfUnique();
    if (bean == null) {
      if (factories.stream().findAny().isPresent()) {
        throw cannotFollow("it has several connection factories, and none is @Primary");
      }
      return null;
    }
    Object factory = Objects.requireNonNullElse(AopProxyUtils.getSingletonTarget(bean), bean);
    RedisConfiguration standalone;
    boolean tls;
    if (Present.LETTUCE && factory instanceof LettuceConnectionFactory lettuce) {
      standalone = lettuce.getStandaloneConfiguration();
      tls = lettuce.isUseSsl();
    } else if (Present.JEDIS && factory instanceof JedisConnectionFactory jedis) {
      standalone = jedis.getStandaloneConfiguration();
      tls = jedis.isUseSsl();
    } else {
      throw cannotFollow("its connection factory is a " + factory.getClass().getName());
    }
    if (AopUtils.isAopProxy(factory)) {
      throw cannotFollow("its connection factory is a scoped proxy, and may change");
    }
    // No getter reveals a static master and replicas: they all claim localhost:6379 instead.
    Object actual = new DirectFieldAccessor(factory).getPropertyValue("configuration");
    return read(actual != null ? actual : Objects.requireNonNull(standalone), tls, context);
  }

  private static RedisSettings read(Object configuration, boolean tls, ApplicationContext context) {
    Kind kind;
    List<Endpoint> endpoints;
    String master = "";
    Credentials forSentinels = Credentials.NONE;
    if (configuration instanceof RedisSentinelConfiguration sentinel) {
      kind = Kind.SENTINEL;
      endpoints = endpoints(sentinel.getSentinels());
      master = Objects.requireNonNull(Objects.requireNonNull(sentinel.getMaster()).getName());
      forSentinels = credentials(sentinel.getSentinelUsername(), sentinel.getSentinelPassword());
    } else if (configuration instanceof RedisClusterConfiguration cluster) {
      kind = Kind.CLUSTER;
      endpoints = endpoints(cluster.getClusterNodes());
    } else if (configuration instanceof RedisStandaloneConfiguration one) {
      kind = Kind.STANDALONE;
      endpoints = List.of(DataRedisProperties.endpoint(one.getHostName(), one.getPort()));
    } else {
      throw cannotFollow("it uses a " + configuration.getClass().getSimpleName());
    }
    var login = (RedisConfiguration.WithAuthentication) configuration;
    return new RedisSettings(
        kind,
        endpoints,
        master,
        configuration instanceof RedisConfiguration.WithDatabaseIndex in ? in.getDatabase() : 0,
        credentials(login.getUsername(), login.getPassword()),
        forSentinels,
        tls ? DataRedisProperties.tls(sslBundle(context, kind)) : null,
        RedisOptions.defaults());
  }

  private static @Nullable SslBundle sslBundle(ApplicationContext context, Kind kind) {
    for (String type : CONNECTION_DETAILS) {
      ClassLoader loader = context.getClassLoader();
      Object details =
          ClassUtils.isPresent(type, loader)
              ? context.getBeanProvider(ClassUtils.resolveClassName(type, loader)).getIfUnique()
              : null;
      if (details != null) {
        // Boot 4 has one bundle; Boot 3 has one for each topology.
        BeanWrapper properties = new BeanWrapperImpl(details);
        for (String path : List.of("", kind.name().toLowerCase(Locale.ROOT) + ".")) {
          if (properties.isReadableProperty(path + "sslBundle")) {
            return (SslBundle) properties.getPropertyValue(path + "sslBundle");
          }
        }
      }
    }
    return null;
  }

  private static List<Endpoint> endpoints(Collection<RedisNode> nodes) {
    return nodes.stream()
        .map(
            node ->
                DataRedisProperties.endpoint(
                    Objects.requireNonNull(node.getHost()), Objects.requireNonNull(node.getPort())))
        .toList();
  }

  private static Credentials credentials(@Nullable String user, RedisPassword password) {
    return Credentials.of(user, password.map(String::new).orElse(null));
  }

  private static IllegalStateException cannotFollow(String reason) {
    return new IllegalStateException(
        "Baton cannot follow the application's Redis: " + reason + ". Set baton.url.");
  }
}
