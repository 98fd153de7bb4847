package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.net.URI;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Serves {@code table:KIND} from memory, and {@code wrong://host:port/KIND} from a real Redis. */
public final class TestProvider implements LockProvider {
  private static final Map<String, TableStore.Table> TABLES = new ConcurrentHashMap<>();
  private static final Map<String, Function<TableStore.Table, LockStore>> KINDS =
      new ConcurrentHashMap<>();

  /** Returns a URL whose stores share one new table. */
  public static String serve(Function<TableStore.Table, LockStore> stores) {
    String url = "table:" + UUID.randomUUID();
    TABLES.put(url, new TableStore.Table());
    KINDS.put(url, stores);
    return url;
  }

  @Override
  public String name() {
    return "test";
  }

  @Override
  public boolean supports(String url) {
    return url.startsWith("table:") || url.startsWith("wrong:");
  }

  @Override
  public LockStore open(StoreConfig config) {
    String url = config.url().orElseThrow();
    if (url.startsWith("wrong:")) {
      URI server = URI.create(url);
      return RedisLockVariant.valueOf(server.getPath().substring(1)).open(server);
    }
    if (!KINDS.containsKey(url)) {
      throw new IllegalArgumentException(
          "No table at " + url + ", login " + URI.create(url).getUserInfo());
    }
    return KINDS.get(url).apply(TABLES.get(url));
  }
}
