package io.github.batonlock.spring.internal.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.batonlock.jdbc.internal.connection.Connector;
import io.github.batonlock.spi.StoreConfig;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.scope.ScopedObject;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * How to connect to the application's database without its pool. Transactions can hold all of that
 * pool's connections, and a renewal or the check before their commit would then wait for them.
 *
 * @param name is the database in messages, and has no password
 */
record ApplicationDatabase(Connector login, HikariConfig poolConfig, String name) {
  private static final String NAME = "the application's database";

  /** Finds it from the {@code DataSource} bean, or throws and says what to do. */
  static ApplicationDatabase of(ApplicationContext context) {
    DataSource bean = theDataSource(context);
    if (bean instanceof ScopedObject) {
      throw cannotUse("its DataSource is a scoped proxy, and may change");
    }
    // First, because a router unwraps to whichever database this thread is routed to.
    refuseRouting(bean);
    HikariDataSource pool = unwrap(bean, HikariDataSource.class);
    if (pool != null) {
      return like(pool);
    }
    if (wraps(bean, DataSourceTypes.UNPOOLED) && !wraps(bean, DataSourceTypes.ONE_CONNECTION)) {
      return new ApplicationDatabase(bean::getConnection, new HikariConfig(), NAME);
    }
    throw cannotUse(
        "its DataSource is a %s, and Baton can connect only as a HikariCP pool or an unpooled DataSource does"
            .formatted(bean.getClass().getName()));
  }

  private static void refuseRouting(DataSource dataSource) {
    if (wraps(dataSource, DataSourceTypes.ROUTING)) {
      throw cannotUse("its DataSource routes between databases, and all nodes must lock in one");
    }
  }

  private static DataSource theDataSource(ApplicationContext context) {
    var beans = context.getBeanProvider(DataSource.class);
    DataSource bean = beans.getIfUnique();
    if (bean != null) {
      return bean;
    }
    throw cannotUse(
        beans.stream().findAny().isPresent()
            ? "it has several DataSource beans, and none is @Primary"
            : "it has no DataSource bean");
  }

  /** Takes what decides where a connection leads and how long it lives, and nothing else. */
  private static ApplicationDatabase like(HikariDataSource pool) {
    DataSource inner = pool.getDataSource();
    if (inner != null) {
      refuseRouting(inner);
      if (unwrap(inner, HikariDataSource.class) != null) {
        throw cannotUse("its HikariCP pool borrows from another, which Baton could find exhausted");
      }
    }
    HikariConfig poolConfig = new HikariConfig();
    poolConfig.setCatalog(pool.getCatalog());
    poolConfig.setSchema(pool.getSchema());
    poolConfig.setConnectionInitSql(pool.getConnectionInitSql());
    poolConfig.setMaxLifetime(pool.getMaxLifetime());
    poolConfig.setKeepaliveTime(pool.getKeepaliveTime());
    String url = pool.getJdbcUrl();
    boolean byUrl = url != null && inner == null && pool.getDataSourceClassName() == null;
    return new ApplicationDatabase(
        new HikariLogin(pool), poolConfig, byUrl ? NAME + " at " + StoreConfig.of(url) : NAME);
  }

  private static boolean wraps(DataSource bean, List<String> types) {
    ClassLoader loader = ApplicationDatabase.class.getClassLoader();
    return types.stream()
        .filter(type -> ClassUtils.isPresent(type, loader))
        .anyMatch(type -> unwrap(bean, ClassUtils.resolveClassName(type, loader)) != null);
  }

  /** Sees through Spring's delegating proxies, and those of tracing libraries. */
  private static <T> @Nullable T unwrap(DataSource bean, Class<T> type) {
    try {
      if (type.isInstance(bean)) {
        return type.cast(bean);
      }
      return bean.isWrapperFor(type) ? bean.unwrap(type) : null;
    } catch (SQLException | UnsupportedOperationException doesNotTell) {
      return null;
    }
  }

  static IllegalStateException cannotUse(String reason) {
    return new IllegalStateException(
        "Baton cannot keep its locks in %s: %s. Set baton.url to a JDBC URL, or use baton.url=memory: in a test."
            .formatted(NAME, reason));
  }
}
