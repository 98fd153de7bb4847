package io.github.batonlock.springtests;

import io.github.batonlock.spring.Locked;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;

/** A read and a write with nothing but the lock between them and a lost update. */
class Stock {
  private final JdbcTemplate jdbc;

  Stock(JdbcTemplate jdbc) {
    this.jdbc = jdbc;
  }

  @Locked(name = "stock", key = "#sku", waitFor = "30s")
  @Transactional
  public void reserve(String sku) {
    int left = jdbc.queryForObject("select units from stock where sku = ?", Integer.class, sku);
    jdbc.update("update stock set units = ? where sku = ?", left - 1, sku);
  }
}
