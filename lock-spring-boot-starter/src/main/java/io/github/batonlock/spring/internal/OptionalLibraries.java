package io.github.batonlock.spring.internal;

import org.springframework.util.ClassUtils;

/** Which of the optional libraries the application has. */
public final class OptionalLibraries {
  public static final boolean TRANSACTIONS =
      has("org.springframework.transaction.TransactionManager");
  public static final boolean DATA_REDIS =
      has("org.springframework.data.redis.connection.RedisConnectionFactory");
  public static final boolean LETTUCE = has("io.lettuce.core.RedisClient");
  public static final boolean JEDIS = has("redis.clients.jedis.UnifiedJedis");

  private OptionalLibraries() {}

  private static boolean has(String className) {
    return ClassUtils.isPresent(className, OptionalLibraries.class.getClassLoader());
  }
}
