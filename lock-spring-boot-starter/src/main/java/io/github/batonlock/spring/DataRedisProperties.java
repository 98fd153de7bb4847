package io.github.batonlock.spring;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Kind;
import io.github.batonlock.redis.internal.config.RedisSettings.Tls;
import io.github.batonlock.redis.internal.config.RedisUrl;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;
import org.springframework.util.StringUtils;

/** {@code spring.data.redis.*}, for an application that has no connection factory to read them. */
record DataRedisProperties(
    @Nullable String url,
    @DefaultValue("localhost") String host,
    @DefaultValue("6379") int port,
    int database,
    @Nullable String username,
    @Nullable String password,
    @Nullable Nodes sentinel,
    @Nullable Nodes cluster,
    @Nullable Nodes masterreplica,
    @DefaultValue Ssl ssl) {

  record Nodes(
      @DefaultValue List<String> nodes,
      @DefaultValue("") String master,
      @Nullable String username,
      @Nullable String password) {}

  record Ssl(@Nullable Boolean enabled, @Nullable String bundle) {}

  /** Null if none of them is set. */
  static @Nullable RedisSettings settings(ApplicationContext context) {
    return Binder.get(context.getEnvironment())
        .bind("spring.data.redis", DataRedisProperties.class)
        .map(properties -> properties.read(context))
        .orElse(null);
  }

  /** Boot keeps an IPv6 host's brackets, and gives -1 for a URL without a port. */
  static Endpoint endpoint(String host, int port) {
    return new Endpoint(host.strip().replaceAll("^\\[|]$", ""), port < 0 ? 6379 : port);
  }

  static Tls tls(@Nullable SslBundle bundle) {
    return bundle == null
        ? new Tls(null, null)
        : new Tls(
            bundle.getManagers().getTrustManagerFactory(),
            bundle.getManagers().getKeyManagerFactory());
  }

  private RedisSettings read(ApplicationContext context) {
    if (masterreplica != null) {
      throw new IllegalStateException(
          "Baton cannot follow spring.data.redis.masterreplica. Set baton.url to the master.");
    }
    RedisSettings fromUrl = url == null ? null : RedisUrl.parse(url);
    RedisSettings place = fromUrl;
    if (sentinel != null) {
      place = RedisUrl.parse("redis+sentinel://" + list(sentinel) + "/" + sentinel.master());
    } else if (cluster != null) {
      place = RedisUrl.parse("redis+cluster://" + list(cluster));
    }
    Kind kind = place == null ? Kind.STANDALONE : place.kind();
    int number = fromUrl == null ? database : fromUrl.database();
    Tls tls = fromUrl == null ? null : fromUrl.tls();
    if (ssl.enabled() == null ? StringUtils.hasLength(ssl.bundle()) : ssl.enabled()) {
      String bundle = ssl.bundle();
      tls =
          tls(
              bundle == null || bundle.isEmpty()
                  ? null
                  : context.getBean(SslBundles.class).getBundle(bundle));
    }
    return new RedisSettings(
        kind,
        place == null ? List.of(endpoint(host, port)) : place.endpoints(),
        place == null ? "" : place.masterName(),
        kind == Kind.CLUSTER ? 0 : number,
        fromUrl == null ? Credentials.of(username, password) : fromUrl.credentials(),
        sentinel == null
            ? Credentials.NONE
            : Credentials.of(sentinel.username(), sentinel.password()),
        tls,
        RedisOptions.defaults());
  }

  private static String list(Nodes of) {
    return String.join(",", of.nodes());
  }
}
