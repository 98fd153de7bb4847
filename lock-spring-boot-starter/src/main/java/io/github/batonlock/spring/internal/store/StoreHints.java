package io.github.batonlock.spring.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import io.github.batonlock.redis.internal.integration.RedisClients;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spring.internal.OptionalLibraries;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells a native image which resources and reflection it needs to open a store. */
final class StoreHints implements RuntimeHintsRegistrar {
  private static final String PROVIDERS = "META-INF/services/" + LockProvider.class.getName();

  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    hints.resources().registerPattern("io/github/batonlock/**/*.lua").registerPattern(PROVIDERS);
    hints.resources().registerPattern("io/github/batonlock/**/*.sql");
    ReflectionHints reflection = hints.reflection();
    for (String provider : providers(loader)) {
      reflection.registerType(TypeReference.of(provider), INVOKE_PUBLIC_CONSTRUCTORS);
    }
    for (String library : OptionalLibraries.classesLookedFor()) {
      reflection.registerTypeIfPresent(loader, library);
    }
    for (String dataSource : DataSourceTypes.all()) {
      reflection.registerTypeIfPresent(loader, dataSource);
    }
    for (RedisClients client : RedisClients.values()) {
      reflection.registerTypeIfPresent(loader, client.newClass());
    }
    // JedisStore.of reads this field of a Sentinel client.
    reflection.registerTypeIfPresent(
        loader,
        "redis.clients.jedis.providers.SentineledConnectionProvider",
        type -> type.withField("pool"));
    // The transport on Jedis starts the TLS handshake itself.
    reflection.registerTypeIfPresent(
        loader, "redis.clients.jedis.Connection", type -> type.withField("socket"));
    ReflectionUtils.doWithLocalFields(BatonProperties.class, reflection::registerField);
    BindableRuntimeHintsRegistrar.forTypes(DataRedisProperties.class).registerHints(hints);
    if (OptionalLibraries.DATA_REDIS) {
      registerConnectionFactories(reflection, loader);
      FactoryClients.registerHints(reflection, loader);
    }
  }

  /** Reads the files itself, as ServiceLoader may fail on a provider whose client is absent. */
  private static List<String> providers(@Nullable ClassLoader loader) {
    List<String> names = new ArrayList<>();
    try {
      for (Resource file :
          new PathMatchingResourcePatternResolver(loader).getResources("classpath*:" + PROVIDERS)) {
        file.getContentAsString(UTF_8)
            .lines()
            .map(line -> line.replaceFirst("#.*", "").strip())
            .filter(name -> !name.isEmpty())
            .forEach(names::add);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return names;
  }

  /** What {@link ConnectionFactories} reads by reflection. */
  private static void registerConnectionFactories(
      ReflectionHints reflection, @Nullable ClassLoader loader) {
    if (OptionalLibraries.LETTUCE) {
      registerConfiguration(reflection, LettuceConnectionFactory.class);
    }
    if (OptionalLibraries.JEDIS) {
      registerConfiguration(reflection, JedisConnectionFactory.class);
    }
    for (String details : ConnectionFactories.CONNECTION_DETAILS) {
      // Boot's own implementation is beside the interface. Both have anonymous classes.
      for (String name : List.of(details, details.replaceFirst("\\w+$", "Properties$0"))) {
        if (ClassUtils.isPresent(name, loader)) {
          for (Class<?> type : ClassUtils.resolveClassName(name, loader).getNestMembers()) {
            reflection.registerType(TypeReference.of(type.getName()), INVOKE_PUBLIC_METHODS);
          }
        }
      }
    }
  }

  private static void registerConfiguration(ReflectionHints reflection, Class<?> factory) {
    Field configuration = ReflectionUtils.findField(factory, "configuration");
    if (configuration != null) {
      reflection.registerField(configuration);
    }
  }
}
