package io.github.batonlock.spring;

import org.springframework.util.ClassUtils;

/** Which of the optional libraries the application has. */
final class Present {
  static final boolean TRANSACTIONS = has("org.springframework.transaction.TransactionManager");
  static final boolean DATA_REDIS =
      has("org.springframework.data.redis.connection.RedisConnectionFactory");
  static final boolean LETTUCE = has("io.lettuce.core.RedisClient");
  static final boolean JEDIS = has("redis.clients.jedis.UnifiedJedis");

  private Present() {}

  private static boolean has(String className) {
    return ClassUtils.isPresent(className, Present.class.getClassLoader());
  }
}
