package io.github.batonlock.redis.internal.lock;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.WaitQueue;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Baton's requests with nothing around them: no line, watchdog, timeout or routing. It shows how
 * fast those requests can be on a client. It is in this package to get at the scripts.
 */
public final class BareLock {
  /** A Redis client. */
  public interface Client {
    /** Returns the script's hash. */
    String load(String source);

    /** Returns the script's reply, or its first element if it is a list. */
    Object run(String hash, String[] keys, String... args);
  }

  private static final String LEASE = "30000";
  private static final String PLACE_LIFE = Script.millis(WaitQueue.PLACE_LIFE);
  private static final String GRANT_LIFE = Script.millis(WaitQueue.LONGEST_GRANT);

  /** Ends a message that only tells a waiter to ask again. */
  private static final String WAKE_UP = " 0 0";

  private final String channel = "lock:grants:" + UUID.randomUUID();
  private final Client client;
  private final String acquire;
  private final String acquireShared;
  private final String release;
  private final Map<String, String[]> keysByName = new ConcurrentHashMap<>();
  private final Map<String, BlockingQueue<String>> byTicket = new ConcurrentHashMap<>();
  private final AtomicLong calls = new AtomicLong();

  public BareLock(Client client) {
    this.client = client;
    this.acquire = load(Script.ACQUIRE);
    this.acquireShared = load(Script.ACQUIRE_SHARED);
    this.release = load(Script.RELEASE);
  }

  /** The caller has to subscribe to it, and pass each message to {@link #hear}. */
  public String channel() {
    return channel;
  }

  public void hear(String message) {
    BlockingQueue<String> inbox = byTicket.get(message.split(" ", 2)[0]);
    if (inbox != null) {
      inbox.add(message);
    }
  }

  public void withLock(String name, int limit, Runnable section) throws InterruptedException {
    String[] keys = keysByName.computeIfAbsent(name, any -> Keys.of("lock:", name).all());
    String ticket = calls.incrementAndGet() + (limit == 1 ? "" : "/" + limit);
    String owner = channel + ticket;
    BlockingQueue<String> inbox = new LinkedBlockingQueue<>();
    byTicket.put(ticket, inbox);
    boolean granted = false;
    while (!granted) {
      granted = ask(keys, owner, limit, ticket) || isGrant(inbox);
    }
    byTicket.remove(ticket);
    section.run();
    if (client.run(release, keys, owner, channel) instanceof String grant) {
      hear(grant);
    }
  }

  /** The head of {@code acquire.lua} explains the keys and the arguments. */
  private boolean ask(String[] keys, String owner, int limit, String ticket) {
    String place = ticket + " " + GRANT_LIFE + " " + channel;
    Object reply =
        limit == 1
            ? client.run(acquire, Arrays.copyOf(keys, 4), owner, LEASE, "0", place, PLACE_LIFE)
            : client.run(acquireShared, keys, "" + limit, owner, LEASE, "0", place, PLACE_LIFE);
    return reply instanceof String;
  }

  private static boolean isGrant(BlockingQueue<String> inbox) throws InterruptedException {
    String message = inbox.poll(1, SECONDS);
    return message != null && !message.endsWith(WAKE_UP);
  }

  private String load(Script script) {
    return client.load(script.command(false, Keys.of("lock:", "any"))[1]);
  }
}
