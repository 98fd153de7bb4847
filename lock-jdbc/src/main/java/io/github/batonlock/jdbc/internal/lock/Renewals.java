package io.github.batonlock.jdbc.internal.lock;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import io.github.batonlock.jdbc.internal.connection.Workers.Lane;
import io.github.batonlock.spi.Renewal;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Renews a batch of leases, with one statement and one commit for many.
 *
 * <p>A statement tells only how many rows it renewed. If that is not all of them, or if it is
 * blocked, one query finds those that can be renewed, and they go again by themselves. So a lease
 * that is gone, or a row that someone has left locked, costs the others a few round trips.
 */
final class Renewals {
  private static final String RENEW =
      "UPDATE {table_by_key} SET expires_at = {end} WHERE expires_at > {now} AND %s";
  private static final String HELD =
      "SELECT name, owner FROM {table_by_key} WHERE expires_at > {now} AND %s";
  private static final String RENEWABLE = HELD + " FOR UPDATE SKIP LOCKED";
  private static final String HOLD =
      "name = :name# AND sharer IN ('', :owner#) AND owner = :owner#";
  private static final int MOST_IN_A_STATEMENT = 100;
  private static final int MOST_TRIES = 5;

  /** Each takes half the timeout, and the batch has to end in bounded time. */
  private static final int MOST_BLOCKED = 3;

  private record Pending(Renewal renewal, CompletableFuture<Boolean> answer) {}

  private final Database database;
  private int blocked;
  private @Nullable LockStoreException givenUp;

  /** If a statement has renewed some of the leases at hand, the earliest that those can lapse. */
  private @Nullable Deadline lapsesAt;

  private Renewals(Database database) {
    this.database = database;
  }

  static boolean renew(Database database, Renewal renewal) {
    return renewTogether(database, List.of(renewal)) == 1;
  }

  /** Blocks. The leases that fall due meanwhile make the watchdog's next batch a large one. */
  static List<CompletableFuture<Boolean>> renewAll(Database database, List<Renewal> renewals) {
    List<Pending> all =
        renewals.stream().map(renewal -> new Pending(renewal, new CompletableFuture<>())).toList();
    Renewals batch = new Renewals(database);
    for (List<Pending> alike :
        all.stream().collect(groupingBy(each -> each.renewal.lease())).values()) {
      for (int from = 0; from < alike.size(); from += MOST_IN_A_STATEMENT) {
        batch.answer(alike.subList(from, Math.min(from + MOST_IN_A_STATEMENT, alike.size())));
      }
    }
    return all.stream().map(Pending::answer).toList();
  }

  private void answer(List<Pending> some) {
    lapsesAt = null;
    try {
      if (!tryTogether(some)) {
        for (List<Pending> part : byWhetherRenewable(some).values()) {
          // The count is still unclear if a lease was released meanwhile, or is there twice.
          if (!tryTogether(part)) {
            part.forEach(each -> tryTogether(List.of(each)));
          }
        }
      }
    } catch (LockStoreException e) {
      if (givenUp == null && isBlocked(e) && ++blocked < MOST_BLOCKED) {
        renewThoseNotLocked(some);
      } else {
        givenUp = e;
      }
      some.forEach(each -> each.answer.completeExceptionally(e)); // Those without an answer.
    }
  }

  private void renewThoseNotLocked(List<Pending> some) {
    try {
      tryTogether(byWhetherRenewable(some).getOrDefault(true, List.of()));
    } catch (LockStoreException e) {
      givenUp = e;
    }
  }

  /** Returns whether each has its answer now. */
  private boolean tryTogether(List<Pending> some) {
    if (givenUp != null) {
      throw givenUp;
    }
    if (some.isEmpty()) {
      return true;
    }
    Deadline leaseEnd = Deadline.after(some.get(0).renewal.lease());
    int renewed = renewTogether(database, renewalsOf(some));
    if (renewed != 0 && renewed != some.size()) {
      lapsesAt = Objects.requireNonNullElse(lapsesAt, leaseEnd);
      return false;
    }
    if (renewed == 0 && lapsesAt != null && lapsesAt.hasPassed()) {
      // "No" would report a loss for a lease that may have been renewed, and has run out since.
      some.forEach(each -> each.answer.completeExceptionally(tooSlow()));
    } else {
      some.forEach(each -> each.answer.complete(renewed > 0));
    }
    return true;
  }

  private static StoreUnavailableException tooSlow() {
    return new StoreUnavailableException(
        "The database took longer than the lease to renew it.", null);
  }

  private Map<Boolean, List<Pending>> byWhetherRenewable(List<Pending> some) {
    Set<List<String>> renewable =
        Set.copyOf(
            database.call(
                Lane.RENEW,
                session ->
                    session.query(
                        RENEWABLE.formatted(Sql.anyOf(HOLD, some.size())),
                        values(renewalsOf(some)),
                        row -> List.of(Session.text(row, "name"), Session.text(row, "owner")))));
    return some.stream()
        .collect(
            partitioningBy(
                each -> renewable.contains(List.of(each.renewal.name(), each.renewal.owner()))));
  }

  private static int renewTogether(Database database, List<Renewal> alike) {
    String holds = Sql.anyOf(HOLD, alike.size());
    Map<String, ?> values = values(alike);
    return database.call(
        Lane.RENEW,
        session -> {
          // With useAffectedRows, MySQL does not count a row whose expiry stays the same to the
          // microsecond. That happens when renewals aim at one end, as under holdAtMost.
          int renewed = session.update(RENEW.formatted(holds), values);
          for (int tries = 1; renewed == 0 && tries < MOST_TRIES; tries++) {
            if (session.query(HELD.formatted(holds), values, row -> true).isEmpty()) {
              break;
            }
            renewed = session.update(RENEW.formatted(holds), values);
          }
          return renewed;
        });
  }

  private static Map<String, ?> values(List<Renewal> alike) {
    Map<String, Object> values = new HashMap<>();
    values.put("lease", Claims.micros(alike.get(0).lease()));
    for (int i = 0; i < alike.size(); i++) {
      values.put("name" + i, alike.get(i).name());
      values.put("owner" + i, alike.get(i).owner());
    }
    return values;
  }

  private static List<Renewal> renewalsOf(List<Pending> some) {
    return some.stream().map(Pending::renewal).toList();
  }

  private static boolean isBlocked(LockStoreException failure) {
    return failure.getCause() instanceof SQLException cause
        && SqlFailure.of(cause) == SqlFailure.BLOCKED;
  }
}
