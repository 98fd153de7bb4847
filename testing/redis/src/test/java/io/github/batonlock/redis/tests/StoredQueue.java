package io.github.batonlock.redis.tests;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import java.util.List;

/** Looks at Baton's helper keys, under any prefix. */
final class StoredQueue {
  private StoredQueue() {}

  static long waiters(RedisServer redis, String name) {
    return waiters(redis, 0, name);
  }

  /** How many waiters a release could hand the lock to: queued, and with a live subscription. */
  static long waiters(RedisServer redis, int database, String name) {
    try (Admin admin = redis.admin()) {
      admin.call("SELECT", database);
      List<?> heard = (List<?>) admin.call("PUBSUB", "CHANNELS");
      return ((List<?>) admin.call("KEYS", "*}places1:*"))
          .stream()
              .filter(key -> key.toString().endsWith("}places1:" + name))
              .flatMap(key -> ((List<?>) admin.call("HVALS", key)).stream())
              .map(place -> place.toString().split(" ", 4))
              .filter(words -> words.length == 4 && heard.contains(words[3]))
              .count();
    }
  }

  /** The owner ids in the queue for "job", dead or alive, from the first to the last. */
  static List<String> owners(RedisServer redis) {
    return redis.list("ZRANGE", StoredFormatTest.QUEUE, 0, -1);
  }
}
