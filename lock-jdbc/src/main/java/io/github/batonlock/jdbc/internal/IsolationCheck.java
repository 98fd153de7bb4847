package io.github.batonlock.jdbc.internal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Makes HikariCP notice a connection that breaks while the pool reads its isolation level.
 *
 * <p>The pool reads that level once, from its first connection, and ignores a failure with an
 * SQLState of class 08. It then sets the level -1 on every later connection, which drivers refuse,
 * so it never has a connection again. After any other state it reads the level from the next one.
 */
final class IsolationCheck implements InvocationHandler {
  /** An I/O error, which counts as an outage too. */
  private static final String NOT_IGNORED = "58030";

  private final Connection connection;

  private IsolationCheck(Connection connection) {
    this.connection = connection;
  }

  static Connection on(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            IsolationCheck.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new IsolationCheck(connection));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    try {
      return method.invoke(connection, arguments);
    } catch (InvocationTargetException e) {
      Throwable failure = e.getTargetException();
      throw method.getName().equals("getTransactionIsolation")
          ? new SQLException(failure.getMessage(), NOT_IGNORED, failure)
          : failure;
    }
  }
}
