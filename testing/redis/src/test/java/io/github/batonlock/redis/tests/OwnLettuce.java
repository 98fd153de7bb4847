package io.github.batonlock.redis.tests;

import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Kind;
import io.github.batonlock.redis.lettuce.LettuceStore;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SslOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.resource.ClientResources;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** An application's Lettuce client, which reconnects and replays as Lettuce does by default. */
record OwnLettuce(Supplier<LockStore> stores, UnaryOperator<String> reader, Runnable shutDown)
    implements OwnClient {
  private static final ClientResources RESOURCES = ClientResources.create();

  public static final class Provider extends AsProvider {
    @Override
    public String name() {
      return ClientKind.OWN_LETTUCE.provider();
    }

    @Override
    OwnClient client(RedisSettings settings) {
      return of(settings);
    }
  }

  static OwnLettuce of(RedisSettings settings) {
    SslOptions.Builder ssl = SslOptions.builder();
    if (settings.tls() != null) {
      ssl.trustManager(settings.tls().trust());
    }
    if (settings.kind() == Kind.CLUSTER) {
      var client = RedisClusterClient.create(RESOURCES, uris(settings, settings.credentials()));
      client.setOptions(ClusterClientOptions.builder().sslOptions(ssl.build()).build());
      return new OwnLettuce(
          () -> LettuceStore.of(client, settings.options()),
          key -> client.connect().sync().get(key),
          client::shutdown);
    }
    RedisURI uri = uri(settings);
    RedisClient client = RedisClient.create(RESOURCES, uri);
    client.setOptions(ClientOptions.builder().sslOptions(ssl.build()).build());
    return new OwnLettuce(
        () -> LettuceStore.of(client, uri, settings.options()),
        key -> client.connect().sync().get(key),
        client::shutdown);
  }

  @Override
  public LockStore store() {
    return stores.get();
  }

  @Override
  public String get(String key) {
    return reader.apply(key);
  }

  @Override
  public void close() {
    shutDown.run();
  }

  private static RedisURI uri(RedisSettings settings) {
    RedisURI.Builder uri = RedisURI.builder().withDatabase(settings.database());
    if (settings.kind() == Kind.SENTINEL) {
      uri.withSentinelMasterId(settings.masterName());
      uris(settings, settings.sentinelCredentials()).forEach(uri::withSentinel);
    } else {
      Endpoint server = settings.endpoints().get(0);
      uri.withHost(server.host()).withPort(server.port());
    }
    return secured(uri, settings, settings.credentials());
  }

  private static List<RedisURI> uris(RedisSettings settings, Credentials login) {
    return settings.endpoints().stream()
        .map(at -> secured(RedisURI.Builder.redis(at.host(), at.port()), settings, login))
        .toList();
  }

  private static RedisURI secured(RedisURI.Builder uri, RedisSettings settings, Credentials login) {
    if (login.user() != null) {
      uri.withAuthentication(login.user(), login.password());
    } else if (login.password() != null) {
      uri.withPassword(login.password().toCharArray());
    }
    return uri.withSsl(settings.tls() != null).build();
  }
}
