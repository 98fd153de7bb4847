package io.github.batonlock.spring.internal;

import java.util.ArrayList;
import java.util.List;
import org.springframework.util.ClassUtils;

/** Which of the optional libraries the application has. */
public final class OptionalLibraries {
  private static final List<String> LOOKED_FOR = new ArrayList<>();

  public static final boolean TRANSACTIONS =
      has("org.springframework.transaction.TransactionManager");
  public static final boolean DATA_REDIS =
      has("org.springframework.data.redis.connection.RedisConnectionFactory");
  public static final boolean COROUTINES =
      has("kotlinx.coroutines.reactor.MonoKt") && has("kotlin.reflect.full.KCallables");
  public static final boolean LETTUCE = has("io.lettuce.core.RedisClient");
  public static final boolean JEDIS = has("redis.clients.jedis.UnifiedJedis");
  public static final boolean LOCK_JDBC = has("io.github.batonlock.jdbc.JdbcStore");
  public static final boolean HIKARI = has("com.zaxxer.hikari.HikariDataSource");
  public static final boolean HIKARI_7 = has("com.zaxxer.hikari.HikariCredentialsProvider");

  private OptionalLibraries() {}

  /** A native image finds these only if it has hints for them. */
  public static List<String> classesLookedFor() {
    return List.copyOf(LOOKED_FOR);
  }

  private static boolean has(String className) {
    LOOKED_FOR.add(className);
    return ClassUtils.isPresent(className, OptionalLibraries.class.getClassLoader());
  }
}
