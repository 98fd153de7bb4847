package io.github.batonlock.redis.tests;

import io.github.batonlock.servers.Admin;
import io.github.batonlock.servers.RedisServer;
import java.util.List;

/** Looks at Baton's helper keys, under any prefix. */
final class Layout {
  private Layout() {}

  static long waiters(RedisServer redis, String name) {
    return waiters(redis, 0, name);
  }

  /** How many waiters Redis has in a name's queue. */
  static long waiters(RedisServer redis, int database, String name) {
    try (Admin admin = redis.admin()) {
      admin.call("SELECT", database);
      return ((List<?>) admin.call("KEYS", "*}queue1:*"))
          .stream()
              .filter(key -> key.toString().endsWith("}queue1:" + name))
              .mapToLong(key -> (Long) admin.call("ZCARD", key))
              .sum();
    }
  }
}
