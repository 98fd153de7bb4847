package io.github.batonlock;

import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.StoreConfig;
import java.util.Locale;

/** Stand-ins for the real providers. They connect to nothing, and note what they were asked for. */
public final class Providers {
  public static volatile String opened;

  private Providers() {}

  /** For a child JVM: opens as an application would, with a URL from code if one is given. */
  public static void main(String[] url) {
    try (Locks locks = url.length == 0 ? Locks.open() : Locks.open(url[0])) {
      System.out.print(opened);
    } catch (RuntimeException e) {
      System.out.print(e);
    }
  }

  private abstract static class StandIn implements LockProvider {
    @Override
    public String name() {
      return getClass().getSimpleName().toLowerCase(Locale.ROOT);
    }

    @Override
    public boolean supports(String url) {
      return url.startsWith("redis://");
    }

    @Override
    public LockStore open(StoreConfig config) {
      opened = name() + " " + config.url().orElse("default");
      return new TrivialStore();
    }
  }

  public static final class Jedis extends StandIn {}

  public static final class Lettuce extends StandIn {}

  public static final class Jdbc extends StandIn {}

  public static final class Memory extends StandIn {
    @Override
    public boolean supports(String url) {
      return url.startsWith("memory:");
    }
  }

  public static final class Broken extends StandIn {
    public Broken() {
      throw new NoClassDefFoundError("its/Client");
    }
  }
}
