package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlServersTest {
  @Tag("long")
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aServerChecksPasswordsFailsOnCommandAndKeepsItsCommits(SqlProduct product) throws Exception {
    try (SqlServer server = SqlServer.start(product)) {
      String wrong = server.url(server.port(), SqlServer.USER, "wrong");
      assertThatThrownBy(() -> DriverManager.getConnection(wrong)).isInstanceOf(SQLException.class);

      try (Connection connection = DriverManager.getConnection(server.url())) {
        server.killConnections();
        assertThat(connection.isValid(20)).isFalse();
      }

      try (Connection connection = DriverManager.getConnection(server.url());
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE TABLE kept (n INT)");
        statement.execute("INSERT INTO kept VALUES (7)");
        server.freeze();
        connection.setNetworkTimeout(Runnable::run, 200);
        assertThatThrownBy(() -> statement.execute("SELECT 1")).isInstanceOf(SQLException.class);
      }
      server.restart();
      server.freeze();
      server.thaw();
      assertThat(server.number("SELECT n FROM kept")).isEqualTo(7);
    }
  }

  @Test
  @Tag("slow")
  void soDoesMySql() throws Exception {
    aServerChecksPasswordsFailsOnCommandAndKeepsItsCommits(SqlProduct.MYSQL);
  }

  @Test
  @Tag("slow")
  void pgBouncerLetsTwoClientsShareASession() throws Exception {
    try (SqlServer postgres = SqlServer.start(SqlProduct.POSTGRESQL);
        PgBouncer bouncer = PgBouncer.inFrontOf(postgres);
        Connection first = DriverManager.getConnection(bouncer.url());
        Connection second = DriverManager.getConnection(bouncer.url())) {
      first.createStatement().execute("CREATE TEMPORARY TABLE of_the_session (n INT)");
      assertThat(second.createStatement().execute("SELECT * FROM of_the_session")).isTrue();
    }
  }

  @Test
  @Tag("long")
  void everyProcessOfAFrozenPostgresDiesWithAJvmThatIsKilled() throws Exception {
    try (ChildProcess jvm = ChildProcess.start(ChildProcess.java(List.of(), Starter.class))) {
      assertThat(jvm.process().inputReader().readLine()).isEqualTo("frozen");
      List<ProcessHandle> processes = jvm.process().descendants().toList();
      assertThat(processes)
          .filteredOn(process -> process.info().command().orElse("").endsWith("postgres"))
          .hasSizeGreaterThan(1);
      jvm.kill();
      await().until(() -> processes.stream().allMatch(each -> each.info().command().isEmpty()));
    }
  }

  static final class Starter {
    public static void main(String[] args) throws Exception {
      SqlServer.start(SqlProduct.POSTGRESQL).freeze();
      System.out.println("frozen");
      Thread.sleep(60_000);
    }
  }
}
