package io.github.batonlock.redis.internal.config;

import io.github.batonlock.internal.config.Durations;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.internal.config.RedisSettings.Credentials;
import io.github.batonlock.redis.internal.config.RedisSettings.Tls;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** Reads the part of a Redis URL after its question mark. */
final class UrlOptions {
  private static final List<String> KNOWN =
      List.of(
          "prefix",
          "timeout",
          "replicas",
          "handover",
          "sentinelUser",
          "sentinelPassword",
          "trustStore",
          "trustStorePassword");
  private static final Pattern STRAY_PASSWORD = Pattern.compile("(?i)password\\s*=");

  private final Map<String, String> values = new HashMap<>();

  UrlOptions(@Nullable String query) {
    for (String pair : (query == null ? "" : query).split("&", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      String[] sides = pair.split("=", 2);
      String name = known(sides[0].strip());
      if (sides.length == 1) {
        throw new IllegalArgumentException("The option " + name + " needs an = and a value.");
      }
      if (!name.endsWith("Password") && STRAY_PASSWORD.matcher(sides[1]).find()) {
        throw new IllegalArgumentException(
            "The option " + name + " runs into a password. Put an & between options.");
      }
      if (values.put(name, RedisUrl.decode(sides[1].strip())) != null) {
        throw new IllegalArgumentException("The option " + name + " is given twice.");
      }
    }
  }

  RedisOptions redisOptions() {
    RedisOptions options = RedisOptions.defaults();
    options = options.withPrefix(values.getOrDefault("prefix", options.prefix()));
    String timeout = word("timeout");
    String replicas = word("replicas");
    String handover = word("handover");
    if (timeout != null) {
      options = options.withTimeout(timeout(timeout));
    }
    if (replicas != null) {
      require(replicas.matches("\\d{1,9}"), "The option replicas is a number, as in replicas=1.");
      options = options.withReplicas(Integer.parseInt(replicas));
    }
    if (handover != null) {
      require(handover.matches("true|false"), "The option handover is true or false.");
      options = options.withHandover(handover.equals("true"));
    }
    return options;
  }

  Credentials sentinelCredentials(boolean sentinel) {
    String user = values.get("sentinelUser");
    String password = values.get("sentinelPassword");
    require(
        sentinel || (user == null && password == null),
        "The options sentinelUser and sentinelPassword need redis+sentinel://.");
    return Credentials.of(user, password);
  }

  @Nullable Tls tls(boolean secure) {
    String file = values.get("trustStore");
    String password = values.get("trustStorePassword");
    require(file != null || password == null, "The option trustStorePassword needs trustStore.");
    require(file == null || secure, "The option trustStore needs TLS: write rediss, not redis.");
    return secure ? new Tls(file == null ? null : trust(file, password), null) : null;
  }

  private static TrustManagerFactory trust(String file, @Nullable String password) {
    try {
      KeyStore store =
          KeyStore.getInstance(new File(file), password == null ? null : password.toCharArray());
      require(store.size() > 0, "The trustStore shows no certificate. Give trustStorePassword.");
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      return trust;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException(
          "The trustStore must be a PKCS12 or JKS file that trustStorePassword opens.", e);
    }
  }

  private static Duration timeout(String text) {
    return Durations.parse(text)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "The option timeout is a number with a unit, as in 500ms or 2s."));
  }

  private @Nullable String word(String name) {
    String value = values.get(name);
    return value == null ? null : value.strip().toLowerCase(Locale.ROOT);
  }

  private String known(String typed) {
    for (String name : KNOWN) {
      if (name.equalsIgnoreCase(typed)) {
        return name;
      }
    }
    // After a password, an unknown name may be the rest of that password.
    boolean afterPassword = values.keySet().stream().anyMatch(name -> name.endsWith("Password"));
    String shown = !afterPassword && typed.matches("[\\w.-]{1,40}") ? " '" + typed + "'" : "";
    throw new IllegalArgumentException(
        "Unknown option"
            + shown
            + ". The options are "
            + KNOWN
            + "; write an & in a value as %26.");
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
