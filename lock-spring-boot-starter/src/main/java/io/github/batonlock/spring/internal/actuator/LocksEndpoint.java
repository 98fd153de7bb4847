package io.github.batonlock.spring.internal.actuator;

import io.github.batonlock.DistributedLock;
import io.github.batonlock.Holder;
import io.github.batonlock.LockStatus;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.internal.Printable;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.annotation.DeleteOperation;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.lang.Nullable;

/**
 * The Actuator endpoint that lists locks, and frees one.
 *
 * <p>Every parameter is optional text, because Boot's own 400 does not show the cause. Boot 3 knows
 * an optional one only by Spring's {@code Nullable}. Answers are maps, which need no reflection and
 * suit any version of Jackson.
 */
@WebEndpoint(id = LocksEndpoint.ID)
public final class LocksEndpoint {
  static final String ID = "locks";

  private static final System.Logger LOG = System.getLogger("io.github.batonlock");
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 10_000;
  private static final int LISTINGS_AT_ONCE = 4;

  private final ObjectProvider<Locks> beans;
  private final boolean canFree;
  private final Semaphore listings = new Semaphore(LISTINGS_AT_ONCE);

  LocksEndpoint(ObjectProvider<Locks> beans, boolean canFree) {
    this.beans = beans;
    this.canFree = canFree;
  }

  @ReadOperation
  public WebEndpointResponse<Map<String, Object>> read(
      @Nullable String name, @Nullable String prefix, @Nullable String limit) {
    if (name == null) {
      return listUnlessBusy(Objects.requireNonNullElse(prefix, ""), limit);
    }
    if (prefix != null || limit != null) {
      return error(400, "Give either name, for one lock, or prefix and limit, for a list.");
    }
    return answer(locks -> describe(locks.lock(name).status()));
  }

  @DeleteOperation
  public WebEndpointResponse<Map<String, Object>> free(
      @Nullable String name, @Nullable String owner) {
    if (!canFree) {
      return error(403, "Freeing locks is off. To turn it on, set baton.endpoint-can-free=true.");
    }
    if (name == null || owner == null || owner.isEmpty()) {
      return error(400, "Give the lock's name and its holder's owner id, as ?name=...&owner=...");
    }
    return answer(locks -> Map.of("freed", forceRelease(locks, name, owner)));
  }

  /** A listing can take seconds, on a thread that health checks and the application need too. */
  private WebEndpointResponse<Map<String, Object>> listUnlessBusy(
      String prefix, @Nullable String limit) {
    if (!listings.tryAcquire()) {
      return error(429, LISTINGS_AT_ONCE + " listings are under way already. Try again later.");
    }
    try {
      return answer(locks -> list(locks, prefix, parse(limit)));
    } finally {
      listings.release();
    }
  }

  private static boolean forceRelease(Locks locks, String name, String owner) {
    // Only a holder that the status shows, which the application's own data in Redis never is.
    DistributedLock lock = locks.lock(name);
    boolean freed =
        lock.status().holders().stream()
            .anyMatch(holder -> holder.owner().equals(owner) && lock.forceRelease(holder));
    if (freed) {
      LOG.log(
          Level.INFO,
          Printable.of("The Actuator endpoint freed '" + name + "', held by " + owner + "."));
    }
    return freed;
  }

  private static int parse(@Nullable String limit) {
    try {
      int number = limit == null ? DEFAULT_LIMIT : Integer.parseInt(limit);
      if (number >= 1 && number <= MAX_LIMIT) {
        return number;
      }
    } catch (NumberFormatException e) {
      // The cure is the same as for a number that is out of range.
    }
    throw new IllegalArgumentException(
        "limit is '" + limit + "', which is not a whole number from 1 to " + MAX_LIMIT + ".");
  }

  private static Map<String, Object> list(Locks locks, String prefix, int limit) {
    List<LockStatus> held = locks.held(prefix, limit + 1); // One more shows whether it is cut.
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("locks", held.stream().limit(limit).map(LocksEndpoint::describe).toList());
    json.put("truncated", held.size() > limit);
    return json;
  }

  private static Map<String, Object> describe(LockStatus status) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("name", status.name());
    json.put("holders", status.holders().stream().map(LocksEndpoint::describe).toList());
    json.put("queued", status.queued());
    return json;
  }

  private static Map<String, Object> describe(Holder holder) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("owner", holder.owner());
    holder.remaining().ifPresent(left -> json.put("remainingMillis", left.toMillis()));
    holder.askedAt().ifPresent(time -> json.put("askedAt", time.toString()));
    return json;
  }

  private WebEndpointResponse<Map<String, Object>> answer(
      Function<Locks, Map<String, Object>> request) {
    Locks locks = beans.getIfUnique();
    if (locks == null) {
      return error(501, "The application has several Locks beans. Mark one as @Primary.");
    }
    try {
      return new WebEndpointResponse<>(request.apply(locks));
    } catch (IllegalArgumentException e) {
      return error(400, e.getMessage());
    } catch (UnsupportedOperationException e) {
      return error(501, e.getMessage());
    } catch (LockStoreException | IllegalStateException e) {
      return error(503, withoutForeignText(e));
    }
  }

  /** The engine quotes whatever a custom store throws, and that may have a password in it. */
  private static String withoutForeignText(RuntimeException failure) {
    String message = String.valueOf(failure.getMessage());
    for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) {
      if (!(cause instanceof LockStoreException)) {
        return message.replace(cause.toString(), cause.getClass().getName());
      }
    }
    return message;
  }

  private static WebEndpointResponse<Map<String, Object>> error(
      int status, @Nullable String cause) {
    return new WebEndpointResponse<>(Map.of("error", String.valueOf(cause)), status);
  }
}
