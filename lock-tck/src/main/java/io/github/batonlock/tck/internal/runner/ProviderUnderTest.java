package io.github.batonlock.tck.internal.runner;

import io.github.batonlock.internal.config.Discovery;
import io.github.batonlock.internal.config.Urls;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The provider under test, with the expiry slack and call timeout that its author declares. Times
 * are in milliseconds.
 */
public final class ProviderUnderTest {
  public static final Duration DEFAULT_SLACK = Duration.ofSeconds(1);
  public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(5);

  private static final Pattern USER_INFO = Pattern.compile("//(?:[^:@/]*:)?(.+)@");

  /**
   * Not a flag such as {@code allowPublicKeyRetrieval=true}, or a report would hide its answers.
   */
  private static final Pattern SECRET_OPTION =
      Pattern.compile(
          "(?i)(?:pass|pwd|secret|token|key|credential)\\w*=(?!(?:true|false)(?:[&;]|$))([^&;]+)");

  public final String url;
  public final @Nullable String providerName;
  public final long slack;
  public final long timeout;

  private final @Nullable Function<String, LockStore> ownOpen;
  private volatile BooleanSupplier stuckAtStart = () -> false;

  public ProviderUnderTest(
      String url, @Nullable String providerName, Duration slack, Duration timeout) {
    this(url, providerName, slack, timeout, null);
  }

  /** If {@code ownOpen} is given, it opens the store for a URL, and no provider is looked for. */
  public ProviderUnderTest(
      String url,
      @Nullable String providerName,
      Duration slack,
      Duration timeout,
      @Nullable Function<String, LockStore> ownOpen) {
    String clean = Urls.normalize(Objects.requireNonNull(url, "The URL must not be null."));
    if (clean.isEmpty()) {
      throw new IllegalArgumentException("The URL is empty. Did a variable fail to load?");
    }
    // In-memory stores with no name share no locks, but the rules are about stores that do.
    this.url = clean.matches("memory:[\\s/]*") ? "memory:baton-tck" : clean;
    this.providerName = providerName;
    this.ownOpen = ownOpen;
    this.slack = millis("The expiry slack", slack, 0);
    this.timeout = millis("The call timeout", timeout, 1);
  }

  /** Opens a store on the URL, which may name a proxy in place of the server. */
  public LockStore open(String address) {
    return ownOpen == null
        ? discover().open(StoreConfig.of(address))
        : Objects.requireNonNull(ownOpen.apply(address), "openStoreUnderTest returned null.");
  }

  /** Whether stores come from a {@link LockProvider}, and not from the test's own code. */
  public boolean isDiscovered() {
    return ownOpen == null;
  }

  /** Whether a provider is needed, and discovery fails. */
  boolean isMissing() {
    try {
      if (isDiscovered()) {
        discover();
      }
      return false;
    } catch (RuntimeException e) {
      return true;
    }
  }

  /**
   * Finds the provider. Each call returns a new instance, just as each {@code Locks} gets its own.
   */
  public LockProvider discover() {
    return Discovery.provider(StoreConfig.of(url), providerName, null);
  }

  /**
   * How long a call may take before it counts as hung: one timeout to connect, one to ask, and 2 s
   * to spare.
   */
  public long hangLimit() {
    return 2 * timeout + 2000;
  }

  /**
   * The hang limit for the first calls of a rule's check. It is longer, because a client library
   * may have to start. But if such a call of an earlier rule still hangs, it is short, so that not
   * every rule waits that long.
   */
  long hangLimitAtStart() {
    return stuckAtStart.getAsBoolean() ? Math.min(timeout, 2000) : Math.max(hangLimit(), 20_000);
  }

  void stuckAtStart(BooleanSupplier still) {
    stuckAtStart = still;
  }

  /** The text without the URL's secrets, which a provider's exception may have repeated. */
  public String redact(String text) {
    String redacted = text.replace(url, Urls.redact(url));
    for (String secret : secrets()) {
      redacted = redacted.replaceAll(wholeIfShort(secret), "***");
    }
    return redacted;
  }

  /**
   * Matches a short secret only as a whole word. Otherwise the password "a" would hide that letter
   * everywhere.
   */
  private static String wholeIfShort(String secret) {
    String literal = Pattern.quote(secret);
    return secret.length() < 6 ? "(?<!\\p{Alnum})" + literal + "(?!\\p{Alnum})" : literal;
  }

  private List<String> secrets() {
    return Stream.of(USER_INFO, SECRET_OPTION)
        .flatMap(pattern -> pattern.matcher(url).results())
        .map(match -> match.group(1))
        .flatMap(typed -> Stream.of(typed, decoded(typed), decoded(typed.replace("+", "%2B"))))
        .toList();
  }

  private static String decoded(String typed) {
    try {
      return URLDecoder.decode(typed, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return typed;
    }
  }

  private static long millis(String setting, Duration time, long least) {
    if (time.compareTo(Duration.ofMillis(least)) < 0 || time.compareTo(Duration.ofMinutes(1)) > 0) {
      throw new IllegalArgumentException(
          setting + " must be from " + least + " ms to 1 minute, not " + time + ".");
    }
    return time.toMillis();
  }
}
