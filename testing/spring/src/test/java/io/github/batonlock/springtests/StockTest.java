package io.github.batonlock.springtests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

class StockTest {
  private static final int THREADS = 16;
  private static final int RESERVATIONS = 30;

  @Test
  void twoApplicationsOnManyThreadsLoseNoUpdate() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (RedisServer redis = RedisServer.start();
        var first = node(redis, "lettuce");
        var second = node(redis, "jedis")) {
      JdbcTemplate jdbc = first.getBean(JdbcTemplate.class);
      jdbc.execute("create table stock (sku varchar primary key, units int)");
      jdbc.update("insert into stock values ('tea', 1000)");
      List<Callable<Object>> buyers = new ArrayList<>();
      for (int i = 0; i < THREADS; i++) {
        ApplicationContext app = i % 2 == 0 ? first : second;
        buyers.add(Executors.callable(() -> buy(app)));
      }

      for (Future<Object> buyer : threads.invokeAll(buyers, 120, SECONDS)) {
        buyer.get();
      }

      assertThat(jdbc.queryForObject("select units from stock", Integer.class))
          .isEqualTo(1000 - THREADS * RESERVATIONS);
      assertThat(redis.number("EXISTS", "lock:stock:tea")).isZero();
    } finally {
      threads.shutdownNow();
    }
  }

  /** One reservation in the method's own transaction, then two in the caller's. */
  private static void buy(ApplicationContext app) {
    Stock stock = app.getBean(Stock.class);
    for (int done = 0; done < RESERVATIONS; done += 3) {
      stock.reserve("tea");
      app.getBean(TransactionTemplate.class)
          .executeWithoutResult(
              status -> {
                stock.reserve("tea");
                stock.reserve("tea");
                // Other work before the commit: time for a rival, were the lock already free.
                app.getBean(JdbcTemplate.class)
                    .queryForObject(
                        "select sum(x % 7) from system_range(1, 10000 + rand())", Long.class);
              });
    }
  }

  private static ConfigurableApplicationContext node(RedisServer redis, String client) {
    return Apps.full(
        Stock.class,
        "spring.datasource.url=jdbc:h2:mem:stock",
        "spring.data.redis.host=" + redis.host(),
        "spring.data.redis.port=" + redis.port(),
        "spring.data.redis.client-type=" + client);
  }
}
