package io.github.batonlock.redis.internal.connection;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.redis.internal.config.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Turns failures into exceptions for the user. A {@link StoreUnavailableException} means that
 * trying again may help.
 */
public final class Failures {
  public static final System.Logger LOG = System.getLogger("io.github.batonlock.redis");

  /** TLS 1.2 has only {@code handshake_failure} for a certificate that is missing. */
  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile("Received fatal alert: (\\w*certificate\\w*|unknown_ca|handshake_failure)");

  private Failures() {}

  public static LockStoreException of(Object server, IOException failure) {
    if (failure instanceof ErrorReply error) {
      String message = "Redis at " + server + " refused: " + error.getMessage() + advice(error);
      return error.isTransient()
          ? new StoreUnavailableException(message, error)
          : new LockStoreException(message, error);
    }
    CertificateException rejection = causeOf(failure, CertificateException.class);
    if (rejection != null) {
      CertificateException advised = causeOf(failure, ServerTrust.Rejection.class);
      String reason = advised != null ? advised.getMessage() : withAdvice(rejection);
      return new LockStoreException(
          "The TLS certificate of Redis at " + server + " was rejected: " + reason, failure);
    }
    String alert = certificateAlert(failure);
    if (alert != null) {
      return new LockStoreException(
          "Redis at "
              + server
              + " refused the TLS handshake ("
              + alert
              + "). If it wants a client certificate, give it one that it trusts: set keyStore and"
              + " keyStorePassword in the URL, or add the key to your own client.",
          failure);
    }
    return new StoreUnavailableException(
        "Cannot reach Redis at " + server + ": " + rootCause(failure), failure);
  }

  public static Throwable rootCause(Throwable failure) {
    return chain(failure).reduce(failure, (outer, inner) -> inner);
  }

  /** The failure itself or the first of its causes that has this type. */
  public static <T extends Throwable> @Nullable T causeOf(Throwable failure, Class<T> type) {
    return chain(failure).filter(type::isInstance).map(type::cast).findFirst().orElse(null);
  }

  /** Whether the server took the connection, and then ended it with no reason given. */
  public static boolean isHangUp(IOException failure) {
    // Jedis attaches the failure of each address as a suppressed exception.
    return certificateAlert(failure) == null
        && chain(failure)
            .flatMap(cause -> Stream.concat(Stream.of(cause), Stream.of(cause.getSuppressed())))
            .noneMatch(Failures::isExplained);
  }

  /** The TLS alert with which a server may have refused the client's certificate, or null. */
  static @Nullable String certificateAlert(Throwable failure) {
    return chain(failure)
        .filter(SSLException.class::isInstance)
        .flatMap(cause -> CERTIFICATE_ALERT.matcher(String.valueOf(cause.getMessage())).results())
        .map(found -> found.group(1))
        .findFirst()
        .orElse(null);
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

  private static boolean isExplained(Throwable cause) {
    return cause instanceof ErrorReply
        || cause instanceof CertificateException
        || cause instanceof ConnectException
        || cause instanceof NoRouteToHostException
        || cause instanceof UnknownHostException
        || cause.getClass().getSimpleName().contains("Timeout"); // Each library has its own.
  }

  private static Stream<Throwable> chain(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .limit(20); // It may be a ring.
  }

  /** The JDK throws a subclass for an issuer that it does not trust, and none for a wrong name. */
  private static String withAdvice(CertificateException rejection) {
    String reason = String.valueOf(rejection.getMessage()).replaceFirst("\\.?$", ". ");
    return rejection.getClass() != CertificateException.class
        ? reason + "Check the host name and the trust store."
        : reason
            + "Connect by a name that it has. To accept any name, give Baton a URL with"
            + " insecureSkipHostnameCheck=true, or say so in your own client: SslVerifyMode.CA on"
            + " Lettuce, and SSLParameters with setEndpointIdentificationAlgorithm(\"\") on Jedis.";
  }

  private static String advice(ErrorReply error) {
    return error.is("WRONGPASS") || error.is("NOAUTH") ? " Check the user and password." : "";
  }
}
