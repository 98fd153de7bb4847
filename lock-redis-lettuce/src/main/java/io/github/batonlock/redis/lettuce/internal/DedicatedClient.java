package io.github.batonlock.redis.lettuce.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.redis.internal.config.Endpoint;
import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Tls;
import io.github.batonlock.redis.internal.connection.Deadline;
import io.github.batonlock.redis.internal.connection.Transport;
import io.github.batonlock.redis.internal.lock.RedisStores;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.SocketAddressResolver;
import io.netty.resolver.NoopAddressResolverGroup;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A Lettuce client made from Baton's own settings, and shut down with the store. */
final class DedicatedClient {
  private DedicatedClient() {}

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
    ClientResources resources =
        ClientResources.builder()
            .socketAddressResolver(new JvmResolver())
            .addressResolverGroup(NoopAddressResolverGroup.INSTANCE)
            .build();
    RedisClient client = RedisClient.create(resources);
    client.setOptions(options);
    Transport sentinels =
        LettuceTransport.direct(
            client, uris(settings, settings.sentinelCredentials(), 0), timeout, () -> {});
    Runnable shutDown =
        () -> {
          sentinels.close();
          Deadline deadline = Deadline.after(Duration.ofSeconds(3));
          deadline.awaitQuietly(client.shutdownAsync(0, 2, SECONDS));
          deadline.awaitQuietly(resources.shutdown(0, 2, SECONDS));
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

  /**
   * Resolves host names through the JVM, as Jedis does, on the thread that connects. Netty's own
   * resolver goes straight to DNS, and ignores the JVM's settings and the system's name services.
   */
  private static final class JvmResolver extends SocketAddressResolver {
    @Override
    public SocketAddress resolve(RedisURI uri) {
      try {
        return new InetSocketAddress(InetAddress.getByName(uri.getHost()), uri.getPort());
      } catch (UnknownHostException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
