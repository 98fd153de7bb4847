package io.github.batonlock.examples.manual;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Election;
import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LeaseLostException;
import io.github.batonlock.LockGroup;
import io.github.batonlock.LockListener;
import io.github.batonlock.Locks;
import io.github.batonlock.jdbc.JdbcOptions;
import io.github.batonlock.jdbc.JdbcStore;
import io.github.batonlock.redis.RedisOptions;
import io.github.batonlock.redis.jedis.JedisStore;
import io.github.batonlock.redis.lettuce.LettuceStore;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import javax.sql.DataSource;
import redis.clients.jedis.UnifiedJedis;

/** Single calls, as the manual shows them. The abstract methods stand for the application. */
abstract class Snippets {
  interface Ledger {
    void append(String entry, long fencingToken);
  }

  interface Bank {
    CompletableFuture<String> transfer(String entry, long fencingToken);
  }

  abstract void syncReturns();

  abstract void ship(String order);

  abstract void alert(Exception problem);

  abstract void readPrices();

  abstract void importPrices();

  abstract void export();

  abstract void relayBatch(long fencingToken);

  void firstLock(Ledger ledger, String entry) throws InterruptedException {
    try (Locks locks = Locks.open("redis://localhost")) {
      // One node runs the job; the others skip it.
      locks.lock("sync-returns").runIfFree(lease -> syncReturns());

      // Or wait in line. A watchdog renews the lease for as long as the work takes.
      try (Lease lease = locks.lock("account:42").acquire(Duration.ofSeconds(5))) {
        ledger.append(entry, lease.fencingToken());
      } // Throws if the lease was lost on the way.
    }
  }

  void scheduledJob(Locks locks) {
    DistributedLock lock =
        locks
            .lock("sync-returns")
            .holdAtLeast(Duration.ofSeconds(30))
            .holdAtMost(Duration.ofMinutes(10));
    lock.runIfFree(lease -> syncReturns());
  }

  void noticeLoss(Locks locks, List<String> orders) throws InterruptedException {
    try (Lease lease = locks.lock("shipping").acquire(Duration.ofSeconds(5))) {
      lease.onLost(loss -> alert(loss));
      for (String order : orders) {
        lease.ensureValid();
        ship(order);
      }
    }
  }

  CompletableFuture<String> withAFuture(Locks locks, Bank bank, String entry) {
    return locks
        .lock("account:42")
        .callAsync(Duration.ofSeconds(5), lease -> bank.transfer(entry, lease.fencingToken()));
  }

  void jdkView(Locks locks, Ledger ledger, String entry) {
    DistributedLock account = locks.lock("account:42");
    Lock lock = account.asJdkLock();
    lock.lock();
    try {
      ledger.append(entry, account.currentLease().orElseThrow().fencingToken());
    } finally {
      lock.unlock();
    }
  }

  void readersAndWriters(Locks locks, Duration wait) throws InterruptedException {
    DistributedLock prices = locks.lock("prices");
    prices.shared().runWhenFree(wait, lease -> readPrices()); // Beside any other readers.
    prices.runWhenFree(wait, lease -> importPrices()); // Alone.
  }

  void semaphore(Locks locks, Duration wait) throws InterruptedException {
    locks.lock("exports").sharedBy(4).runWhenFree(wait, lease -> export());
  }

  void jdkReadLock(Locks locks) {
    ReadWriteLock lock = locks.lock("prices").asJdkReadWriteLock();
    lock.readLock().lock();
    try {
      readPrices();
    } finally {
      lock.readLock().unlock();
    }
  }

  void transfer(Locks locks, Ledger ledger, long from, long to) throws InterruptedException {
    LockGroup accounts = LockGroup.of(locks.lock("account:" + from), locks.lock("account:" + to));
    try (LeaseGroup leases = accounts.acquire(Duration.ofSeconds(5))) {
      ledger.append("debit " + from, leases.lease("account:" + from).fencingToken());
      ledger.append("credit " + to, leases.lease("account:" + to).fencingToken());
    } // Throws if either lease was lost on the way.
  }

  Election standForLeader(Locks locks) {
    return locks
        .lock("outbox-relay")
        .withLease(Duration.ofSeconds(10))
        .lead(
            lease -> {
              while (lease.isValid()) {
                relayBatch(lease.fencingToken());
                Thread.sleep(200);
              }
            });
  }

  void freeByForce(Locks locks) {
    DistributedLock stuck = locks.lock("sync-returns");
    stuck.holder().ifPresent(stuck::forceRelease);
  }

  Locks settings() {
    LockListener alerts =
        new LockListener() {
          @Override
          public void onLost(String name, Duration held, LeaseLostException loss) {
            alert(loss);
          }
        };
    return Locks.builder().label("billing").lease(Duration.ofSeconds(10)).listener(alerts).build();
  }

  Locks ownJedis(UnifiedJedis jedis) {
    return Locks.builder().store(JedisStore.of(jedis)).build();
  }

  Locks postgres(String encodedPassword) {
    return Locks.open("jdbc:postgresql://db:5432/shop?user=shop&password=" + encodedPassword);
  }

  Locks ownDataSource(DataSource dataSource) {
    JdbcOptions options = JdbcOptions.defaults().withTable("ops.locks").withCreateTable(false);
    return Locks.builder().store(JdbcStore.of(dataSource, options)).build();
  }

  Locks ownLettuce(RedisClient client, RedisURI uri) {
    LockStore store = LettuceStore.of(client, uri, RedisOptions.defaults().withPrefix("billing:"));
    return Locks.builder().store(store).build();
  }
}
