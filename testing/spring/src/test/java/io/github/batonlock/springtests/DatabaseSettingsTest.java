package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static io.github.batonlock.springtests.Apps.dataSource;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.Lease;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.Ports;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.assertj.core.util.Throwables;
import org.h2.jdbcx.JdbcConnectionPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseBuilder;
import org.springframework.jdbc.datasource.embedded.EmbeddedDatabaseType;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** When the starter chooses a database, and what it refuses. No server runs here. */
class DatabaseSettingsTest {
  private static final String JDBC = "baton.provider=jdbc";
  private static final String DEAD_URL =
      "jdbc:postgresql://" + Ports.HOST + ":" + Apps.DEAD_PORT + "/shop?user=me&password=hunter2";

  @Test
  void aDataSourceAloneSelectsNothing() {
    assertThatStartFails(() -> Apps.bare(dataSource("main", pool(DEAD_URL))))
        .hasStackTraceContaining("Baton has no store")
        .hasStackTraceContaining("baton.provider=jdbc");
  }

  @Test
  void memoryIsAllThatATestNeedsWhateverProductionSets() {
    try (var app = Apps.inMemory(JDBC, "baton.table=locks", "baton.create-table=false");
        Lease lease = new Probe(app.getBean(Locks.class)).take("job")) {
      assertThat(lease.isValid()).isTrue();
    }
  }

  static class TwoWithAPrimary {
    @Bean
    DataSource reports() {
      return pool("jdbc:h2:mem:");
    }

    @Bean
    @Primary
    DataSource orders() {
      return pool(DEAD_URL);
    }
  }

  @Test
  void thePrimaryDataSourceIsChosenAndOnlyWarnedOfIfItIsDown() {
    assertThat(Logged.warnings(() -> Apps.bare(TwoWithAPrimary.class, JDBC).close()))
        .singleElement()
        .asString()
        .contains("tried again on use", ":" + Apps.DEAD_PORT + "/shop")
        .doesNotContain("hunter2");
  }

  static class Scoped {
    @Bean
    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    DataSource changing() {
      return pool(DEAD_URL);
    }
  }

  static Stream<Arguments> unusable() {
    var routing =
        new AbstractRoutingDataSource() {
          @Override
          protected Object determineCurrentLookupKey() {
            return "acme";
          }
        };
    routing.setTargetDataSources(Map.of("acme", pool(DEAD_URL)));
    routing.afterPropertiesSet();
    var ofATestSlice = new EmbeddedDatabaseBuilder().setType(EmbeddedDatabaseType.H2);
    return Stream.of(
        refusal("no DataSource bean"),
        refusal(
            "none is @Primary", dataSource("a", pool(DEAD_URL)), dataSource("b", pool(DEAD_URL))),
        refusal("routes between", dataSource("a", routing)),
        refusal("routes between", dataSource("a", new LazyConnectionDataSourceProxy(routing))),
        refusal("routes between", dataSource("a", poolAround(routing))),
        refusal("borrows from another", dataSource("a", poolAround(pool(DEAD_URL)))),
        refusal("no JDBC driver", dataSource("a", pool("jdbc:none://me:hunter2@db/shop"))),
        refusal("scoped proxy", Scoped.class),
        refusal("has no JDBC URL", dataSource("a", new HikariDataSource())),
        refusal(
            "is a org.h2.jdbcx.JdbcConnectionPool",
            dataSource("a", JdbcConnectionPool.create("jdbc:h2:mem:", "", ""))),
        refusal(
            "SingleConnectionDataSource",
            dataSource("a", new SingleConnectionDataSource(DEAD_URL, true))),
        refusal("it is H2", dataSource("a", pool("jdbc:h2:mem:"))),
        refusal("it is H2", dataSource("a", ofATestSlice.generateUniqueName(true).build())));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("unusable")
  void aDatabaseThatBatonCannotUseFailsTheStartUpWithACure(String reason, Object[] beans) {
    assertThatStartFails(
            () -> Apps.bare(Stream.concat(Stream.of(beans), Stream.of(JDBC)).toArray()))
        .hasMessageContainingAll(reason, "Set baton.url to a JDBC URL", "baton.url=memory:")
        .extracting(Throwables::getStackTrace)
        .asString()
        .doesNotContain("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "&table=a, baton.table=b, baton.table and the option table in baton.url differ",
    "&createTable=false, baton.create-table=true, baton.create-table and the option createTable",
    "&timeout=5s, baton.timeout=6s, baton.timeout and the option timeout",
    "&maxConnections=4, baton.max-connections=5, baton.max-connections and the option",
    "'', baton.prefix=a:, baton.prefix is for Redis",
    "'', baton.table=, baton.table is not valid",
    "'', baton.table=locks_${STAGE}, baton.table has the placeholder ${STAGE}",
    "'', baton.create-table=${STAGE}, baton.create-table has the placeholder ${STAGE}",
    "'', baton.create-table=never, baton.create-table is 'never'",
    "'', baton.max-connections=many, baton.max-connections is 'many'",
    "'', baton.max-connections=1, baton.max-connections is not valid",
    "'', baton.timeout=100ms, baton.timeout is not valid",
    "'', baton.provider=lettuce, 'lettuce'' does not serve the scheme'",
    "@${hunter2}, baton.lease=1m, baton.url has a placeholder",
  })
  void aBadSettingIsNamedAndThePasswordIsNot(String query, String property, String reason) {
    assertThatStartFails(() -> Apps.bare("baton.url=" + DEAD_URL + query, property))
        .extracting(Throwables::getStackTrace)
        .asString()
        .contains(reason)
        .doesNotContain("hunter2");
  }

  private static Arguments refusal(String reason, Object... beans) {
    return arguments(reason, beans);
  }

  private static DataSource poolAround(DataSource inner) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(inner);
    return pool;
  }

  private static DataSource pool(String url) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    return pool;
  }
}
