package io.github.batonlock.springtests;

import static io.github.batonlock.springtests.Apps.assertThatStartFails;
import static io.github.batonlock.testing.Eventually.PATIENCE;
import static io.github.batonlock.testing.Eventually.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.anyInt;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.github.batonlock.Lease;
import io.github.batonlock.LeaseGroup;
import io.github.batonlock.LockGroup;
import io.github.batonlock.Locks;
import io.github.batonlock.servers.Ports;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.spi.Listing;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spring.internal.actuator.LocksEndpoint;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.json.JSONObject;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.ChildBeanDefinition;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.http.client.ReactorResourceFactory;

/** The Actuator endpoint, over HTTP. */
class EndpointTest {
  private static final String EXPOSE_ALL = "management.endpoints.web.exposure.include=*";
  private static final String CAN_FREE = "baton.endpoint-can-free=true";
  private static final String ODD_NAME = "files/a b:c.json,+&%{é}";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @AutoClose private static final RedisServer REDIS = RedisServer.start();

  @AutoClose
  private static final ConfigurableApplicationContext APP =
      serve("baton.url=" + REDIS.url(), CAN_FREE);

  private final Locks locks = APP.getBean(Locks.class);
  private final Probe probe = new Probe(locks);

  @Test
  void aListHasTheNamesHoldersAndQueuesUnderItsPrefix() throws Exception {
    try (Lease outside = probe.take("other");
        Lease held = probe.take("list:job")) {
      var waiter = locks.lock("list:job").callAsync(PATIENCE, lease -> lease.confirmAsync());
      await().until(() -> locks.lock("list:job").status().queued() == 1);

      JSONObject list = json(send(APP, "GET", "prefix=list:"));

      assertThat(list.getBoolean("truncated")).isFalse();
      assertThat(names(list)).containsExactly("list:job");
      JSONObject lock = list.getJSONArray("locks").getJSONObject(0);
      assertThat(lock.getInt("queued")).isOne();
      JSONObject holder = lock.getJSONArray("holders").getJSONObject(0);
      assertThat(holder.getString("owner")).isEqualTo(probe.owner("list:job"));
      assertThat(holder.getLong("remainingMillis")).isBetween(1L, 30_000L);
      assertThat(locks.lock("list:job").holder().orElseThrow().askedAt())
          .contains(Instant.parse(holder.getString("askedAt")));
      held.close();
      Outcomes.resultOf(waiter);
    }
  }

  @Test
  void aListIsBoundedAndSaysIfItWasCut() throws Exception {
    var all = IntStream.range(0, 101).mapToObj(i -> locks.lock("many:" + i)).toList();
    try (LeaseGroup held = LockGroup.of(all).acquire(Duration.ZERO)) {
      JSONObject byDefault = json(send(APP, "GET", ""));
      assertThat(names(byDefault)).hasSize(100).isSorted();
      assertThat(byDefault.getBoolean("truncated")).isTrue();

      JSONObject exact = json(send(APP, "GET", "prefix=many:&limit=101"));
      assertThat(names(exact)).hasSize(101);
      assertThat(exact.getBoolean("truncated")).isFalse();
    }
  }

  @Test
  void anyNameIsShownAndIsFreedOnlyWithItsOwnerId() throws Exception {
    String name = "name=" + encode(ODD_NAME);
    Lease held = probe.take(ODD_NAME);
    JSONObject status = json(send(APP, "GET", name));
    assertThat(status.getString("name")).isEqualTo(ODD_NAME);
    String owner = status.getJSONArray("holders").getJSONObject(0).getString("owner");
    String asOwner = name + "&owner=" + encode(owner);

    assertThat(json(send(APP, "DELETE", asOwner + "x")).getBoolean("freed")).isFalse();
    assertThat(probe.isHeld(ODD_NAME)).isTrue();
    assertThat(json(send(APP, "DELETE", asOwner)).getBoolean("freed")).isTrue();
    assertThat(json(send(APP, "GET", name)).getJSONArray("holders")).isEmpty();
    assertThat(json(send(APP, "DELETE", asOwner)).getBoolean("freed")).isFalse();
    held.release();
  }

  @ParameterizedTest
  @CsvSource({
    "GET, limit=0, from 1 to 10000",
    "GET, limit=10001, from 1 to 10000",
    "GET, limit=many, limit is 'many'",
    "GET, prefix=a%0Ab, control character",
    "GET, name=, empty or blank",
    "GET, name=a&prefix=b, either name",
    "DELETE, name=job, owner id",
    "DELETE, name=job&owner=, owner id",
    "DELETE, owner=me, lock's name",
    "DELETE, name=%20&owner=me, empty or blank"
  })
  void badInputIsA400WithItsCause(String method, String query, String cause) throws Exception {
    assertError(send(APP, method, query), 400, cause);
  }

  @Test
  void exposingEverythingDoesNotAllowFreeingAndAnOutageShowsNoPassword() throws Exception {
    String server = Ports.HOST + ":" + Apps.DEAD_PORT;
    try (var app = serve("baton.url=redis://:hunter2@" + server)) {
      assertError(send(app, "DELETE", "name=job&owner=me"), 403, "baton.endpoint-can-free");

      HttpResponse<String> list = send(app, "GET", "");
      assertError(list, 503, server);
      assertThat(list.body()).doesNotContain("hunter2");
    }
  }

  static class NoListing {
    @Bean
    Locks locks() {
      return Locks.builder().store(mock(LockStore.class)).build();
    }
  }

  /** Its listings wait for a permit, and its statuses fail. */
  static class CustomStore {
    final Semaphore permits = new Semaphore(0);

    @Bean
    Locks locks() {
      Listing listing = mock(Listing.class);
      when(listing.status(any())).thenThrow(new IllegalStateException("password=hunter2"));
      when(listing.held(any(), anyInt()))
          .then(
              call -> {
                permits.acquire();
                return List.of();
              });
      LockStore store = mock(LockStore.class);
      when(store.ability(Listing.class)).thenReturn(Optional.of(listing));
      return Locks.builder().store(store).build();
    }
  }

  @Test
  void aFifthListingAtOnceIsTurnedAway() throws Exception {
    try (var app = Apps.bare(CustomStore.class, EXPOSE_ALL)) {
      LocksEndpoint endpoint = app.getBean(LocksEndpoint.class);
      Semaphore permits = app.getBean(CustomStore.class).permits;
      List<Thread> four =
          Stream.generate(() -> new Thread(() -> endpoint.read(null, null, null)))
              .limit(4)
              .toList();
      four.forEach(Thread::start);
      await().until(() -> permits.getQueueLength() == 4);

      var fifth =
          CompletableFuture.supplyAsync(
              () -> endpoint.read(null, null, null).getStatus(), job -> new Thread(job).start());
      assertThat(fifth).succeedsWithin(PATIENCE).isEqualTo(429);

      permits.release(5);
      await().until(() -> four.stream().noneMatch(Thread::isAlive));
      assertThat(endpoint.read(null, null, null).getStatus()).isEqualTo(200);
    }
  }

  @Test
  void withAnEmptyPrefixTheApplicationsDataCanBeNeitherReadNorDeleted() {
    REDIS.call("SET", "reset-token", "s3cr3t");
    try (var app = Apps.bare(EXPOSE_ALL, CAN_FREE, "baton.url=" + REDIS.url() + "?prefix=")) {
      LocksEndpoint endpoint = app.getBean(LocksEndpoint.class);

      assertThat(endpoint.read("reset-token", null, null).getBody())
          .asString()
          .contains("owner")
          .doesNotContain("s3cr3t");
      assertThat(endpoint.free("reset-token", "s3cr3t").getBody())
          .isEqualTo(Map.of("freed", false));
    }
  }

  @Test
  void readOnlyAccessOverridesTheSettingAndAStoreThatCannotListSaysSo() throws Exception {
    try (var app = serve(NoListing.class, CAN_FREE, "management.endpoint.locks.access=read-only")) {
      assertThat(send(app, "DELETE", "name=job&owner=me").statusCode()).isIn(404, 405);
      assertError(send(app, "GET", ""), 501, "no Listing ability");
    }
  }

  @Test
  void whatACustomStoresClientSaysIsNotShown() {
    try (var app = Apps.bare(CustomStore.class, EXPOSE_ALL, CAN_FREE)) {
      var answer = app.getBean(LocksEndpoint.class).free("job", "me");
      assertThat(answer.getStatus()).isEqualTo(503);
      assertThat(answer.getBody())
          .isEqualTo(Map.of("error", "The lock store failed: java.lang.IllegalStateException"));
    }
  }

  static class TwoLocks {
    @Bean
    Locks one() {
      return Locks.open("memory:");
    }

    @Bean
    Locks other() {
      return Locks.open("memory:");
    }
  }

  @Test
  void severalLocksBeansWithNoPrimaryDoNotStopTheStartUp() {
    try (var app = Apps.bare(TwoLocks.class, EXPOSE_ALL, "management.health.baton.enabled=false")) {
      assertThat(app.getBean(LocksEndpoint.class).read(null, null, null).getBody())
          .isEqualTo(
              Map.of("error", "The application has several Locks beans. Mark one as @Primary."));
    }
  }

  @WebEndpoint(id = "locks")
  static class OwnEndpoint {
    @ReadOperation
    String read() {
      return "mine";
    }
  }

  @Test
  void itIsAbsentUnlessExposedAndGivesWayToTheApplicationsOwn() {
    try (var hidden = Apps.inMemory();
        var own = Apps.inMemory(OwnEndpoint.class, EXPOSE_ALL)) {
      assertThat(hidden.getBeansOfType(LocksEndpoint.class)).isEmpty();
      assertThat(own.getBeansOfType(LocksEndpoint.class)).isEmpty();
    }
  }

  /** Like an XML file with a child bean, and a library that adds its parent and an endpoint. */
  @Import(LateBeans.Child.class)
  static class LateBeans {
    static class Child implements ImportBeanDefinitionRegistrar {
      @Override
      public void registerBeanDefinitions(AnnotationMetadata from, BeanDefinitionRegistry beans) {
        beans.registerBeanDefinition("child", new ChildBeanDefinition("parent"));
      }
    }

    @Bean
    static BeanDefinitionRegistryPostProcessor library() {
      return beans -> {
        beans.registerBeanDefinition("parent", new RootBeanDefinition(Object.class));
        beans.registerBeanDefinition("theirs", new RootBeanDefinition(OwnEndpoint.class));
      };
    }
  }

  @Test
  void itAlsoGivesWayToOneThatIsRegisteredLate() {
    try (var app = Apps.bare(LateBeans.class, EXPOSE_ALL, "baton.url=memory:")) {
      assertThat(app.getBeansOfType(LocksEndpoint.class)).isEmpty();
    }
  }

  @Test
  void aSettingThatIsNeitherTrueNorFalseStopsTheStartUp() {
    assertThatStartFails(() -> Apps.inMemory("baton.endpoint-can-free=maybe"))
        .hasStackTraceContaining("baton.endpoint-can-free is 'maybe'");
  }

  /** By default all applications share Netty's threads, and the first to close stops them. */
  static class OwnThreads {
    @Bean
    ReactorResourceFactory resources() {
      ReactorResourceFactory resources = new ReactorResourceFactory();
      resources.setUseGlobalResources(false);
      resources.setShutdownQuietPeriod(Duration.ZERO);
      return resources;
    }
  }

  private static ConfigurableApplicationContext serve(Object... more) {
    List<Object> parts = new ArrayList<>(List.of(more));
    parts.addAll(
        List.of(
            EXPOSE_ALL,
            "spring.main.web-application-type=reactive",
            OwnThreads.class,
            "server.shutdown=immediate",
            "server.address=" + Ports.HOST,
            "server.port=0"));
    return Apps.full(parts.toArray());
  }

  private static HttpResponse<String> send(ApplicationContext app, String method, String query)
      throws Exception {
    String server = Ports.HOST + ":" + app.getEnvironment().getProperty("local.server.port");
    return HTTP.send(
        HttpRequest.newBuilder(URI.create("http://" + server + "/actuator/locks?" + query))
            .method(method, HttpRequest.BodyPublishers.noBody())
            .timeout(PATIENCE)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }

  private static JSONObject json(HttpResponse<String> response) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return new JSONObject(response.body());
  }

  private static List<String> names(JSONObject list) {
    List<String> names = new ArrayList<>();
    list.getJSONArray("locks").forEach(lock -> names.add(((JSONObject) lock).getString("name")));
    return names;
  }

  private static void assertError(HttpResponse<String> response, int status, String cause) {
    assertThat(response.statusCode()).as(response.body()).isEqualTo(status);
    assertThat(new JSONObject(response.body()).getString("error")).contains(cause);
  }
}
