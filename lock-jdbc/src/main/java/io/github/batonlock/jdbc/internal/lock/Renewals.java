package io.github.batonlock.jdbc.internal.lock;

import static java.util.stream.Collectors.groupingBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.jdbc.internal.connection.SqlFailure;
import io.github.batonlock.spi.Renewal;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Renews a batch of leases, with one statement and one commit for many.
 *
 * <p>A statement tells only how many rows it renewed. If that is not all of them, or if it is
 * blocked, its leases are renewed one by one. So a row that someone has left locked costs no other
 * lease.
 */
final class Renewals {
  private static final String RENEW =
      "UPDATE {table_by_key} SET expires_at = {end} WHERE expires_at > {now} AND ";
  private static final String HOLD =
      "name = :name# AND sharer IN ('', :owner#) AND owner = :owner#";
  private static final int MOST_IN_A_STATEMENT = 100;

  /** One locked row blocks two statements in a row at most: one for many, and then its own. */
  private static final int WHOLE_TABLE_BLOCKED = 3;

  private record Pending(Renewal renewal, CompletableFuture<Boolean> answer) {}

  private final Database database;
  private int blockedInARow;
  private @Nullable LockStoreException givenUp;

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
    for (List<Pending> alike : all.stream().collect(groupingBy(Renewals::leaseOf)).values()) {
      for (int from = 0; from < alike.size(); from += MOST_IN_A_STATEMENT) {
        batch.answer(alike.subList(from, Math.min(from + MOST_IN_A_STATEMENT, alike.size())));
      }
    }
    return all.stream().map(Pending::answer).toList();
  }

  private void answer(List<Pending> some) {
    if (givenUp != null) {
      fail(some, givenUp);
      return;
    }
    try {
      int renewed = renewTogether(database, some.stream().map(Pending::renewal).toList());
      blockedInARow = 0;
      if (renewed == some.size() || renewed == 0) {
        some.forEach(each -> each.answer.complete(renewed > 0));
        return;
      }
    } catch (LockStoreException e) {
      if (!isBlocked(e) || ++blockedInARow == WHOLE_TABLE_BLOCKED) {
        givenUp = e;
      }
      if (some.size() == 1) {
        fail(some, e);
        return;
      }
    }
    some.forEach(each -> answer(List.of(each)));
  }

  private static int renewTogether(Database database, List<Renewal> alike) {
    Map<String, Object> values = new HashMap<>();
    values.put("lease", Claims.micros(alike.get(0).lease()));
    for (int i = 0; i < alike.size(); i++) {
      values.put("name" + i, alike.get(i).name());
      values.put("owner" + i, alike.get(i).owner());
    }
    return database.callUrgently(
        session -> session.update(RENEW + Sql.anyOf(HOLD, alike.size()), values));
  }

  private static void fail(List<Pending> some, LockStoreException failure) {
    some.forEach(each -> each.answer.completeExceptionally(failure));
  }

  private static boolean isBlocked(LockStoreException failure) {
    return failure.getCause() instanceof SQLException cause
        && SqlFailure.of(cause) == SqlFailure.BLOCKED;
  }

  private static Duration leaseOf(Pending pending) {
    return pending.renewal.lease();
  }
}
