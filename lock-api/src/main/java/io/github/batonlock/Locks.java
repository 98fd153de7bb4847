package io.github.batonlock;

import io.github.batonlock.internal.config.Discovery;
import io.github.batonlock.internal.config.Limits;
import io.github.batonlock.internal.engine.Engine;
import io.github.batonlock.internal.engine.JdkLock;
import io.github.batonlock.internal.engine.OwnerIds;
import io.github.batonlock.internal.engine.Terms;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The way in: one store, and the watchdog for the leases taken from it. It is thread-safe; open one
 * for the life of the application.
 *
 * <pre>{@code
 * try (Locks locks = Locks.open("redis://localhost")) {
 *   locks.lock("sync-returns").runIfFree(lease -> syncReturns());
 * }
 * }</pre>
 */
public final class Locks implements AutoCloseable {
  private final Engine engine;
  private final Terms defaults;
  private final JdkLock.Holds holds;

  private Locks(Engine engine, Terms defaults) {
    this.engine = engine;
    this.defaults = defaults;
    this.holds = new JdkLock.Holds(engine, Lease::holding, LockGroup::acquireAtOnce);
  }

  /** Opens the store that the settings and the classpath name: see {@link Builder#build}. */
  public static Locks open() {
    return builder().build();
  }

  /** Opens the store at a URL, such as {@code redis://cache:6379} or {@code memory:}. */
  public static Locks open(String url) {
    return builder().url(url).build();
  }

  /** Starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * The lock with this name. Does no I/O. A name is 1 to 1,024 bytes of UTF-8, not blank, with no
   * control character or lone surrogate, and is compared exactly.
   */
  public DistributedLock lock(String name) {
    return new DistributedLock(engine, holds, Limits.name(name), defaults);
  }

  /**
   * The locks that are held now, by any node, and whose names start with the prefix. They are in
   * the order of their names. If there are more than {@code limit}, it gives any that many.
   *
   * <p>The prefix is plain text, and may be empty. The answer is for people: it can be out of date
   * as it arrives. On Redis the call walks through all keys in small steps, so its time grows with
   * the size of the database. An interrupt does not end it.
   *
   * @throws IllegalArgumentException if the limit is below 1, or no name could have that prefix
   * @throws UnsupportedOperationException if the store has no {@link Listing}
   */
  public List<LockStatus> held(String prefix, int limit) {
    return engine.held(Limits.prefix(prefix), Limits.listed(limit));
  }

  /**
   * Refuses new calls, ends the waits, and gives pending releases up to 2 s. It never takes a lock
   * from running work: open leases are named in a warning and go on until released, and the store
   * closes after the last.
   *
   * <p>It ends every {@link Election} too. A leader's task is interrupted, and has the same 2 s in
   * which to end. One that takes longer keeps its lock until it does.
   */
  @Override
  public void close() {
    engine.close();
  }

  /** The settings of a {@link Locks}. Not thread-safe. */
  public static final class Builder {
    private @Nullable String url;
    private @Nullable String provider;
    private @Nullable LockStore store;
    private @Nullable ClassLoader classLoader;
    private Terms terms = Terms.of(Duration.ofSeconds(30));
    private String label = "baton";
    private final List<LockListener> listeners = new ArrayList<>();

    private Builder() {}

    /** Where the store is. Overrides {@code baton.url} and {@code BATON_URL}. */
    public Builder url(String url) {
      this.url = Objects.requireNonNull(url, "url");
      return this;
    }

    /**
     * Picks among several providers for one URL: "jedis", "lettuce", "memory", or another's name.
     * Overrides {@code baton.provider} and {@code BATON_PROVIDER}.
     */
    public Builder provider(String name) {
      this.provider = Objects.requireNonNull(name, "name");
      return this;
    }

    /** Uses this store and looks for no provider. It is closed with the {@code Locks}. */
    public Builder store(LockStore store) {
      this.store = Objects.requireNonNull(store, "store");
      return this;
    }

    /** The default for {@link DistributedLock#withLease}; 30 s unless set. */
    public Builder lease(Duration lease) {
      this.terms = terms.withLease(lease);
      return this;
    }

    /**
     * The default for {@link DistributedLock#holdAtMost}; none unless set. For a lock whose {@code
     * holdAtLeast} is longer, that minimum is the maximum too. It does not apply to elections.
     */
    public Builder holdAtMost(Duration time) {
      this.terms = terms.withAtMost(time);
      return this;
    }

    /**
     * Starts every owner id, so that people can tell which service holds a lock. It is 1 to 64
     * characters; any but ASCII letters, digits and {@code -.:@} become {@code _}.
     */
    public Builder label(String label) {
      String stripped = label.strip();
      if (stripped.isEmpty() || stripped.length() > OwnerIds.MAX_LABEL) {
        throw new IllegalArgumentException(
            "A label is 1 to "
                + OwnerIds.MAX_LABEL
                + " characters, not "
                + stripped.length()
                + ".");
      }
      this.label = stripped;
      return this;
    }

    /** Adds a listener to those already given. */
    public Builder listener(LockListener listener) {
      listeners.add(Objects.requireNonNull(listener, "listener"));
      return this;
    }

    /** Looks for providers here, and not in the thread's context class loader and Baton's own. */
    public Builder classLoader(ClassLoader classLoader) {
      this.classLoader = Objects.requireNonNull(classLoader, "classLoader");
      return this;
    }

    /**
     * Opens the store. A URL or provider not set here comes from the system properties {@code
     * baton.url} and {@code baton.provider}, or else from {@code BATON_URL} and {@code
     * BATON_PROVIDER}. With no URL, the one provider in sight uses its default.
     *
     * @throws IllegalArgumentException if the URL is malformed
     * @throws IllegalStateException unless exactly one provider fits
     * @throws LockStoreException if the store refuses the credentials
     */
    public Locks build() {
      if (store != null && (url != null || provider != null)) {
        throw new IllegalStateException("Give either a store, or a URL and provider, not both.");
      }
      LockStore opened = store != null ? store : Discovery.open(url, provider, classLoader);
      Engine engine = new Engine(opened, terms, label, listeners, LeaseLostException::new);
      // The engine adds the default maximum to each acquisition, when its minimum is known.
      return new Locks(engine, Terms.of(Duration.ofNanos(terms.lease())));
    }
  }
}
