package io.github.batonlock.springtests;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.LockProvider;
import io.github.batonlock.spring.Locked;
import io.github.batonlock.spring.internal.actuator.LocksEndpoint;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.function.Predicate;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.env.MapPropertySource;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;

/** Spring's ahead-of-time processing, and the hints that it gives to a native image. */
@SuppressWarnings("removal") // Spring 6 lacks the predicates that replace onField and onMethod.
class AotTest {
  private static final String STORE = "io.github.batonlock.spring.internal.store.";
  private static final RuntimeHints HINTS = new RuntimeHints();

  public record Customer(long id) {}

  public record Order(Customer customer) {}

  public record Parcel(String code) {}

  interface Shipping {
    @Locked(name = "shipping", key = "#order.customer.id")
    void ship(Order order, int parcels, String... notes);
  }

  static class Warehouse implements Shipping {
    @Override
    public void ship(Order order, int parcels, String... notes) {}

    @Locked(name = "parcel", eachKey = "#parcels.![code]")
    public void load(List<Parcel> parcels) {}
  }

  @BeforeAll
  static void process() {

    try (var context = new AnnotationConfigApplicationContext()) {
      context
          .getEnvironment()
          .getPropertySources()
          .addFirst(
              new MapPropertySource(
                  "test", Map.of("management.endpoints.web.exposure.include", "locks")));
      context.register(Apps.BatonAlone.class, Warehouse.class);
      new ApplicationContextAotGenerator().processAheadOfTime(context, Generation.into(HINTS));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".lua", ".sql"})
  void everyScriptOfEveryModuleIsKept(String ending) throws IOException {
    List<String> scripts = new ArrayList<>();
    try (var modules = Files.newDirectoryStream(Path.of("../../.."), "lock-*")) {
      for (Path module : modules) {
        Path resources = module.resolve("src/main/resources");
        filesIn(resources, ending)
            .forEach(file -> scripts.add(resources.relativize(file).toString()));
      }
    }

    assertThat(scripts).isNotEmpty().allMatch(script -> resource().forResource(script).test(HINTS));
  }

  @Test
  void everyProviderCanBeFoundAndCreated() {
    assertThat(HINTS)
        .matches(resource().forResource("META-INF/services/" + LockProvider.class.getName()));
    assertThat(ServiceLoader.load(LockProvider.class).stream().map(ServiceLoader.Provider::type))
        .hasSizeGreaterThanOrEqualTo(5) // Baton's four, and one of the application's.
        .allMatch(
            type ->
                reflection()
                    .onType(type)
                    .withMemberCategory(MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS)
                    .test(HINTS));
  }

  @Test
  void lockedMethodsAndTheirKeysCanBeRead() throws Exception {
    Method chooseManager =
        TransactionAspectSupport.class.getDeclaredMethod(
            "determineTransactionManager", TransactionAttribute.class, Class.class);
    assertThat(HINTS)
        .matches(proxies().forInterfaces(Locked.class))
        .matches(invocation(Locked.class, "name"))
        .matches(invocation(Shipping.class, "ship"))
        .matches(invocation(Warehouse.class, "ship"))
        .matches(invocation(Order.class, "customer"))
        .matches(invocation(Customer.class, "id"))
        .matches(invocation(Parcel.class, "code"))
        .matches(reflection().onMethod(chooseManager).invoke());
  }

  @Test
  void theEndpointsOperationsCanBeCalled() {
    assertThat(HINTS)
        .matches(invocation(LocksEndpoint.class, "read"))
        .matches(invocation(LocksEndpoint.class, "free"));
  }

  @Test
  void theSettingsAndTheApplicationsRedisCanBeRead() throws Exception {
    assertThat(HINTS)
        .matches(reflection().onField(Class.forName(STORE + "BatonProperties"), "prefix"))
        .matches(reflection().onType(Class.forName(STORE + "DataRedisProperties$Nodes")))
        .matches(reflection().onField(LettuceConnectionFactory.class, "configuration"))
        .matches(reflection().onField(JedisConnectionFactory.class, "configuration"))
        .matches(
            reflection()
                .onType(Boot.ServiceConnection.class.getInterfaces()[0])
                .withMemberCategory(MemberCategory.INVOKE_PUBLIC_METHODS))
        .matches(reflection().onField(JedisConnectionFactory.class, "clientConfig"))
        .matches(reflection().onField(io.lettuce.core.RedisClient.class, "redisURI"))
        .matches(
            reflection()
                .onField("redis.clients.jedis.providers.SentineledConnectionProvider", "pool"))
        .matches(reflection().onField("redis.clients.jedis.Connection", "socket"))
        .matches(reflection().onType(io.lettuce.core.RedisCredentialsProvider.class))
        .matches(reflection().onField(redis.clients.jedis.ConnectionFactory.class, "clientConfig"))
        .matches(reflection().onType(redis.clients.jedis.UnifiedJedis.class));
  }

  @Test
  @Tag("long")
  @Execution(ExecutionMode.CONCURRENT)
  void anApplicationTakesItsLockWhenItRunsFromGeneratedCode(@TempDir Path folder) throws Exception {
    String sources = folder.resolve("sources").toString();
    String out = folder.resolve("out").toString();
    String classpath =
        out
            + File.pathSeparator
            + ChildProcess.classpathWithout(
                "^jedis|actuator|jdbc|boot-sql|spring-web|boot-(web|http|reactor)");
    run(
        ChildProcess.java(
            classpath,
            List.of(),
            SpringApplicationAotProcessor.class,
            SmallApp.class.getName(),
            sources,
            out,
            out,
            "example",
            "small",
            "--spring.data.redis.port=" + Apps.DEAD_PORT),
        folder);
    List<String> compile =
        new ArrayList<>(List.of("-proc:none", "-nowarn", "-cp", classpath, "-d", out));
    filesIn(Path.of(sources), ".java").forEach(file -> compile.add(file.toString()));
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, compile.toArray(String[]::new)))
        .isZero();

    try (RedisServer redis = RedisServer.start()) {
      ProcessBuilder app =
          ChildProcess.java(
              classpath,
              List.of("-Dspring.aot.enabled=true"),
              SmallApp.class,
              "--logging.level.root=info",
              "--spring.data.redis.url=" + redis.url());
      assertThat(run(app, folder)).contains("AOT-processed", "Held greeting:world");
    }
  }

  private static Predicate<RuntimeHints> invocation(Class<?> type, String method) {
    return reflection().onMethod(type, method).invoke();
  }

  private static List<Path> filesIn(Path folder, String ending) throws IOException {
    if (!Files.exists(folder)) {
      return List.of();
    }
    try (var files = Files.walk(folder)) {
      return files.filter(file -> file.toString().endsWith(ending)).toList();
    }
  }

  private static String run(ProcessBuilder program, Path folder) throws Exception {
    Path output = folder.resolve("output");
    try (ChildProcess child =
        ChildProcess.start(program.redirectErrorStream(true).redirectOutput(output.toFile()))) {
      assertThat(child.process().waitFor(120, SECONDS)).as("the program ended").isTrue();
      assertThat(child.process().exitValue()).as(Files.readString(output)).isZero();
    }
    return Files.readString(output);
  }
}
