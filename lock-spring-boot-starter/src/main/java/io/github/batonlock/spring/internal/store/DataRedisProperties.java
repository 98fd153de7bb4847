package io.github.batonlock.spring.internal.store;

import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.integration.RedisStoreBuilder;
import io.github.batonlock.redis.internal.integration.RedisStoreBuilder.Address;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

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
  static @Nullable RedisStoreBuilder find(ApplicationContext context) {
    return Binder.get(context.getEnvironment())
        .bind("spring.data.redis", DataRedisProperties.class)
        .map(properties -> properties.read(context))
        .orElse(null);
  }

  /** Boot keeps an IPv6 host's brackets, and gives -1 for a URL without a port. */
  static Address address(String host, int port) {
    return new Address(host.strip().replaceAll("^\\[|]$", ""), port < 0 ? 6379 : port);
  }

  static void useTls(RedisStoreBuilder redis, @Nullable SslBundle bundle) {
    if (bundle == null) {
      redis.tls(null, null);
    } else {
      var managers = bundle.getManagers();
      redis.tls(managers.getTrustManagerFactory(), managers.getKeyManagerFactory());
    }
  }

  private RedisStoreBuilder read(ApplicationContext context) {
    if (masterreplica != null) {
      throw new IllegalStateException(
          "Baton cannot follow spring.data.redis.masterreplica. Set baton.url to the master.");
    }
    RedisStoreBuilder redis =
        url == null
            ? RedisStoreBuilder.standalone(address(host, port))
                .database(database)
                .login(username, password)
            // This URL is the application's, so Baton's options in it are ignored.
            : RedisStoreBuilder.fromUrl(url)
                .options(RedisOptions.defaults())
                .sentinelLogin(null, null);
    if (sentinel != null) {
      redis.serversOf("redis+sentinel://" + list(sentinel) + "/" + sentinel.master());
      redis.sentinelLogin(sentinel.username(), sentinel.password());
    } else if (cluster != null) {
      redis.serversOf("redis+cluster://" + list(cluster));
    }
    String bundle = Objects.requireNonNullElse(ssl.bundle(), "");
    if (ssl.enabled() == null ? !bundle.isEmpty() : ssl.enabled()) {
      useTls(redis, bundle.isEmpty() ? null : context.getBean(SslBundles.class).getBundle(bundle));
    }
    return redis;
  }

  private static String list(Nodes of) {
    return String.join(",", of.nodes());
  }
}
