package io.github.batonlock.jdbc.internal.lock;

import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.InterruptSafe;
import io.github.batonlock.internal.ReleaseFeed;
import io.github.batonlock.internal.Servers;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.internal.connection.Source;
import io.github.batonlock.jdbc.internal.connection.Workers.Lane;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import io.github.batonlock.spi.Sharing;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Keeps leases as rows of one table, on the database's clock. */
public final class SqlLockStore
    implements LockStore,
        Sharing,
        Inspection,
        Listing,
        BatchRenewal,
        ReleaseFeed,
        Servers,
        InterruptSafe {
  static final System.Logger LOG = System.getLogger("io.github.batonlock");

  private final JdbcOptions options;
  private final Runnable closeSource;
  private final Database database;
  private final Sweeper sweeper;
  private final ReleaseListener listener;

  private SqlLockStore(Source source, JdbcOptions options) {
    this.options = options;
    this.closeSource = source.onClose();
    Sessions sessions = new Sessions(source, options);
    this.database =
        new Database(source.name(), options, sessions, new Schema(options, this::startSweeping));
    this.sweeper = new Sweeper(database);
    this.listener = new ReleaseListener(sessions);
  }

  /** Throws if the login is refused or the database is of another kind. Warns of an outage. */
  public static LockStore open(Source source, JdbcOptions options) {
    SqlLockStore store = new SqlLockStore(source, options);
    try {
      store.database.tryLogin();
    } catch (StoreUnavailableException e) {
      LOG.log(Level.WARNING, "The database will be tried again on use. " + e.getMessage());
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
    return store;
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    if (owner.isEmpty()) { // As a sharer, it would have the key of the name's own row.
      throw new IllegalArgumentException("An owner id must not be empty.");
    }
    return database.call(Lane.ASK, session -> Claims.acquire(session, name, owner, lease, limit));
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return Renewals.renew(database, Renewal.of(name, owner, lease));
  }

  @Override
  public List<CompletableFuture<Boolean>> renewAll(List<Renewal> renewals) {
    return Renewals.renewAll(database, renewals);
  }

  @Override
  public boolean release(String name, String owner) {
    return database.call(Lane.RELEASE, session -> Claims.release(session, name, owner));
  }

  @Override
  public Optional<Holder> holder(String name) {
    return database.call(Lane.ASK, session -> Holders.any(session, name));
  }

  @Override
  public LockStatus status(String name) {
    return database.call(Lane.ASK, session -> Holders.status(session, name));
  }

  @Override
  public List<LockStatus> held(String prefix, int limit) {
    return database.call(Lane.LIST, session -> Holders.held(session, prefix, limit));
  }

  @Override
  public void watch(String name, Runnable wake) {
    listener.watch(name, wake);
  }

  @Override
  public Object serverOf(String name) {
    return this;
  }

  @Override
  public Duration timeout() {
    return options.timeout();
  }

  @Override
  public int asksAtOnce() {
    return options.maxConnections() - 1;
  }

  @Override
  public <T> Optional<T> ability(Class<T> type) {
    return type.isInstance(this) ? Optional.of(type.cast(this)) : Optional.empty();
  }

  @Override
  public void close() {
    sweeper.close();
    listener.close();
    database.close();
    closeSource.run();
  }

  private void startSweeping() {
    sweeper.start();
  }
}
