package io.github.batonlock.examples.sql;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.h2.tools.Server;

/** H2 in server mode on a free loopback port, with the table. It ends with this JVM. */
final class H2Server {
  static final String URL = start();

  private H2Server() {}

  private static String start() {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    try (Connection local = DriverManager.getConnection("jdbc:h2:mem:locks;DB_CLOSE_DELAY=-1")) {
      local.createStatement().execute(H2Store.TABLE);
      Server server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
      return "jdbc:h2:tcp://127.0.0.1:" + server.getPort() + "/mem:locks";
    } catch (SQLException e) {
      throw new IllegalStateException("H2 did not start.", e);
    }
  }
}
