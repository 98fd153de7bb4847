package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.security.cert.CertificateException;

/**
 * Turns failures into exceptions for the user. A {@link StoreUnavailableException} means that
 * trying again may help.
 */
public final class Failures {
  public static final System.Logger LOG = System.getLogger("io.github.batonlock.redis");

  private Failures() {}

  public static LockStoreException of(Object server, IOException failure) {
    if (failure instanceof ErrorReply error) {
      String message = "Redis at " + server + " refused: " + error.getMessage() + advice(error);
      return error.isTransient()
          ? new StoreUnavailableException(message, error)
          : new LockStoreException(message, error);
    }
    Throwable root = failure;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof CertificateException) {
        return new LockStoreException(
            "The TLS certificate of Redis at "
                + server
                + " was rejected: "
                + cause.getMessage()
                + " Check the host name and the trust store.",
            failure);
      }
      root = cause;
    }
    return new StoreUnavailableException("Cannot reach Redis at " + server + ": " + root, failure);
  }

  public static LockStoreException closed() {
    return new LockStoreException("This lock store is closed.", null);
  }

  public static LockStoreException notACluster(Endpoint server, ErrorReply moved) {
    return new LockStoreException(
        "Redis at " + server + " is part of a cluster. Use redis+cluster://, or a cluster client.",
        moved);
  }

  /**
   * Copies a stored failure. Callers add suppressed exceptions to what they catch, so they must not
   * share one instance.
   */
  public static LockStoreException copyOf(LockStoreException failure) {
    String message = String.valueOf(failure.getMessage());
    return failure instanceof StoreUnavailableException
        ? new StoreUnavailableException(message, failure.getCause())
        : new LockStoreException(message, failure.getCause());
  }

  private static String advice(ErrorReply error) {
    return error.is("WRONGPASS") || error.is("NOAUTH") ? " Check the user and password." : "";
  }
}
