package io.github.batonlock.inmemory;

import io.github.batonlock.inmemory.internal.store.LockTable;
import io.github.batonlock.inmemory.internal.store.MemoryStore;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.lang.System.Logger.Level;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * The provider named {@code memory}. Its locks guard this JVM alone.
 *
 * <p>{@code memory:} opens a store of its own. All stores opened as {@code memory:NAME} share their
 * locks; letter case in the name, and spaces and slashes around it, are ignored.
 */
public final class MemoryProvider implements LockProvider {
  private static final String SCHEME = "memory:";
  private static final Pattern PADDING = Pattern.compile("^[\\s/]+|[\\s/]+$");
  private static final Pattern NOT_A_NAME = Pattern.compile("[?#@\\p{Cntrl}]");

  /** One table for all shared stores, so that a store's name leaves nothing behind either. */
  private static final class Shared {
    static final LockTable TABLE = LockTable.onSystemClock();
  }

  /** For {@link java.util.ServiceLoader}. */
  public MemoryProvider() {}

  @Override
  public String name() {
    return "memory";
  }

  @Override
  public boolean supports(String url) {
    return url.startsWith(SCHEME);
  }

  @Override
  public LockStore open(StoreConfig config) {
    if (config.url().isEmpty()) {
      System.getLogger("io.github.batonlock")
          .log(
              Level.WARNING,
              "No lock URL is set, so locks are kept in memory and guard this JVM alone. For a"
                  + " fleet, add lock-redis-jedis or lock-redis-lettuce and set baton.url. If"
                  + " memory is what you want, set baton.url=memory: to end this warning.");
    }
    String name = storeName(config.url().orElse(SCHEME));
    // No store's name has a line break, so no two pairs of store and lock make the same key.
    return name.isEmpty()
        ? new MemoryStore(LockTable.onSystemClock(), "")
        : new MemoryStore(Shared.TABLE, name + '\n');
  }

  private String storeName(String url) {
    if (supports(url)) {
      String name = PADDING.matcher(url.substring(SCHEME.length())).replaceAll("");
      if (!NOT_A_NAME.matcher(name).find()) {
        return name.toLowerCase(Locale.ROOT);
      }
    }
    throw new IllegalArgumentException(
        "An in-memory lock URL is memory: or memory:NAME. It takes no options or credentials, so"
            + " the name has no ?, #, @ or control character.");
  }
}
