package io.github.batonlock.springtests;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import io.github.batonlock.servers.Ports;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.actuate.health.HealthEndpoint;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/** What the shared tests need of Boot 3's own types. */
final class Boot {
  /** How the names of the jars under test begin. */
  static final List<String> JARS = List.of("spring-boot-3.", "lettuce-core-6.", "jedis-6.");

  static final Class<?> REDIS = Redis.class;

  private Boot() {}

  @ImportAutoConfiguration(RedisAutoConfiguration.class)
  static class Redis {}

  /** The status of Baton's health indicator, or "absent". */
  static String health(ApplicationContext app) {
    var health = app.getBean(HealthEndpoint.class).healthForPath("baton");
    return health == null ? "absent" : health.getStatus().getCode();
  }

  /** A pool that asks for the credentials of each new connection, as HikariCP 6 allows. */
  static HikariDataSource poolThatAsks(Supplier<Credentials> vault) {
    return new HikariDataSource() {
      @Override
      public Credentials getCredentials() {
        return vault.get();
      }
    };
  }

  /** The kind of bean that Testcontainers and Docker Compose contribute. */
  static class ServiceConnection implements RedisConnectionDetails {
    @Autowired SslBundles bundles;

    @Value("${container.port}")
    int port;

    @Override
    public Standalone getStandalone() {
      return Standalone.of(Ports.HOST, port, bundles.getBundle("redis"));
    }
  }
}
