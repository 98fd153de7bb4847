package io.github.batonlock.redis.jedis.internal;

import io.github.batonlock.redis.internal.config.RedisSettings;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Tls;
import io.github.batonlock.redis.internal.connection.Transport;
import java.security.GeneralSecurityException;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisProtocol;

/** Jedis connections made from Baton's own settings. */
final class DedicatedConnections {
  private DedicatedConnections() {}

  static Transport transport(RedisSettings settings, Credentials credentials, int database) {
    Duration timeout = settings.options().timeout();
    DefaultJedisClientConfig.Builder builder =
        DefaultJedisClientConfig.builder()
            .protocol(RedisProtocol.RESP2)
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .timeoutMillis((int) timeout.toMillis())
            .user(credentials.user())
            .password(credentials.password())
            .database(database);
    if (settings.tls() != null) {
      secure(builder, settings.tls());
    }
    JedisClientConfig config = builder.build();
    return new JedisTransport(
        server -> new Connection(new HostAndPort(server.host(), server.port()), config), timeout);
  }

  @SuppressWarnings("deprecation") // SslOptions, the successor, takes no trust manager.
  private static void secure(DefaultJedisClientConfig.Builder builder, Tls tls) {
    SSLParameters checkHostName = new SSLParameters(); // Jedis 6 does not unless told.
    checkHostName.setEndpointIdentificationAlgorithm("HTTPS");
    builder.ssl(true).sslParameters(checkHostName);
    if (tls.trust() == null && tls.keys() == null) {
      return;
    }
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          tls.keys() == null ? null : tls.keys().getKeyManagers(),
          tls.trust() == null ? null : tls.trust().getTrustManagers(),
          null);
      builder.sslSocketFactory(context.getSocketFactory());
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("Cannot set up TLS for Redis.", e);
    }
  }
}
