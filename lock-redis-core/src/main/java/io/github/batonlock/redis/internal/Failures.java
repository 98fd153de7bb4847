package io.github.batonlock.redis.internal;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import java.io.IOException;
import java.security.cert.CertificateException;

/** Words a failure for the user, and decides whether trying again may help. */
final class Failures {
  static final System.Logger LOG = System.getLogger("io.github.batonlock.redis");

  private Failures() {}

  static LockStoreException of(Object server, IOException failure) {
    if (failure instanceof Refusal refusal) {
      String message = "Redis at " + server + " refused: " + refusal.getMessage() + cure(refusal);
      return refusal.mayPass()
          ? new StoreUnavailableException(message, refusal)
          : new LockStoreException(message, refusal);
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

  static LockStoreException closed() {
    return new LockStoreException("This lock store is closed.", null);
  }

  static LockStoreException notACluster(Endpoint server, Refusal moved) {
    return new LockStoreException(
        "Redis at " + server + " is part of a cluster. Use redis+cluster://, or a cluster client.",
        moved);
  }

  /** A remembered failure as a new exception, since callers add to the one that they catch. */
  static LockStoreException again(LockStoreException failure) {
    String message = String.valueOf(failure.getMessage());
    return failure instanceof StoreUnavailableException
        ? new StoreUnavailableException(message, failure.getCause())
        : new LockStoreException(message, failure.getCause());
  }

  private static String cure(Refusal refusal) {
    return refusal.is("WRONGPASS") || refusal.is("NOAUTH") ? " Check the user and password." : "";
  }
}
