package io.github.batonlock.springtests;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import io.github.batonlock.servers.Ports;
import java.util.List;
import java.util.function.Supplier;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.ApplicationContext;

/** What the shared tests need of Boot 4's own types. */
final class Boot {
  /** How the names of the jars under test begin. */
  static final List<String> JARS = List.of("spring-boot-4.", "lettuce-core-7.", "jedis-8.");

  static final Class<?> REDIS = Redis.class;

  private Boot() {}

  @ImportAutoConfiguration(DataRedisAutoConfiguration.class)
  static class Redis {}

  /** The status of Baton's health indicator, or "absent". */
  static String health(ApplicationContext app) {
    var health = app.getBean(HealthEndpoint.class).healthForPath("baton");
    return health == null ? "absent" : health.getStatus().getCode();
  }

  /** A pool that asks for the credentials of each new connection, as HikariCP 7 allows. */
  static HikariDataSource poolThatAsks(Supplier<Credentials> vault) {
    HikariDataSource pool = new HikariDataSource();
    pool.setCredentialsProvider(vault::get);
    return pool;
  }

  /** The kind of bean that Testcontainers and Docker Compose contribute. */
  static class ServiceConnection implements DataRedisConnectionDetails {
    @Autowired SslBundles bundles;

    @Value("${container.port}")
    int port;

    @Override
    public Standalone getStandalone() {
      return Standalone.of(Ports.HOST, port);
    }

    @Override
    public SslBundle getSslBundle() {
      return bundles.getBundle("redis");
    }
  }
}
