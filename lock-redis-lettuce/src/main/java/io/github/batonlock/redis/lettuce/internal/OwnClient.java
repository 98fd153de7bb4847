package io.github.batonlock.redis.lettuce.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.redis.internal.Deadline;
import io.github.batonlock.redis.internal.Endpoint;
import io.github.batonlock.redis.internal.RedisSettings;
import io.github.batonlock.redis.internal.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.RedisSettings.Tls;
import io.github.batonlock.redis.internal.RedisStores;
import io.github.batonlock.redis.internal.Transport;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A Lettuce client made from Baton's own settings, and shut down with the store. */
final class OwnClient {
  private OwnClient() {}

  static LockStore open(RedisSettings settings) {
    Duration timeout = settings.options().timeout();
    ClientOptions options =
        ClientOptions.builder()
            .protocolVersion(ProtocolVersion.RESP2)
            .autoReconnect(false)
            .pingBeforeActivateConnection(false)
            .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
            .socketOptions(SocketOptions.builder().connectTimeout(timeout).build())
            .sslOptions(ssl(settings.tls()))
            .build();
    RedisClient client = RedisClient.create();
    client.setOptions(options);
    Transport sentinels =
        LettuceTransport.direct(
            client, uris(settings, settings.sentinelCredentials(), 0), timeout, () -> {});
    Runnable shutDown =
        () -> {
          sentinels.close();
          Deadline.after(Duration.ofSeconds(3)).outlasts(client.shutdownAsync(0, 2, SECONDS));
        };
    Function<Endpoint, RedisURI> servers =
        uris(settings, settings.credentials(), settings.database());
    return RedisStores.open(
        settings, LettuceTransport.direct(client, servers, timeout, shutDown), sentinels);
  }

  private static Function<Endpoint, RedisURI> uris(
      RedisSettings settings, Credentials credentials, int database) {
    return server -> {
      RedisURI.Builder uri =
          RedisURI.Builder.redis(server.host(), server.port())
              .withSsl(settings.tls() != null)
              .withTimeout(settings.options().timeout())
              .withDatabase(database);
      if (credentials.user() != null) {
        uri.withAuthentication(credentials.user(), credentials.password());
      } else if (credentials.password() != null) {
        uri.withPassword(credentials.password().toCharArray());
      }
      return uri.build();
    };
  }

  private static SslOptions ssl(@Nullable Tls tls) {
    SslOptions.Builder ssl = SslOptions.builder();
    if (tls != null && tls.trust() != null) {
      ssl.trustManager(tls.trust());
    }
    if (tls != null && tls.keys() != null) {
      ssl.keyManager(tls.keys());
    }
    return ssl.build();
  }
}
