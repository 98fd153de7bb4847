package io.github.batonlock.springtests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.core.env.StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class MisspelledSettingsTest {
  @Test
  void eachMisspellingGetsOneWarningThatNamesTheNearestSettingAndNoValue() {
    Map<String, String> nearest =
        Map.ofEntries(
            Map.entry("baton.key-prefix", "prefix"),
            Map.entry("baton.prefx", "prefix"),
            Map.entry("baton.uri", "url"),
            Map.entry("baton.redis.connectionUrl", "url"),
            Map.entry("baton.default-lease-time", "lease"),
            Map.entry("Baton.Timout", "timeout"),
            Map.entry("baton.providers[0]", "provider"),
            Map.entry("baton.lock-at-most-for", "hold-at-most"),
            Map.entry("baton.hold.at.most", "hold-at-most"),
            Map.entry("baton.table-name", "table"),
            Map.entry("baton.jdbc.create-table", "create-table"),
            Map.entry("baton.max-conections", "max-connections"),
            Map.entry("baton.endpoint.can-free", "endpoint-can-free"),
            Map.entry("baton-prefix", "prefix"),
            Map.entry("spring.baton.prefix", "prefix"),
            Map.entry("$BATON_KEY_PREFIX", "prefix"),
            Map.entry("$BATON_LEESE", "lease"));

    List<String> warnings =
        warningsWith(nearest.keySet().stream().map(name -> name + "=hunter2").toList());

    assertThat(warnings).hasSameSizeAs(nearest.keySet()).noneMatch(w -> w.contains("hunter2"));
    nearest.forEach(
        (typed, setting) ->
            assertThat(warnings)
                .filteredOn(warning -> warning.contains(" " + typed.replace("$", "") + " "))
                .singleElement()
                .asString()
                .endsWith("baton." + setting + "."));
  }

  @Test
  void aValueThatRanIntoItsNameIsNotShown() {
    assertThat(warningsWith(List.of("baton.url:redis://:hunter2@cache")))
        .singleElement()
        .asString()
        .contains("baton.url")
        .doesNotContain("hunter2");
  }

  @Test
  void everySpellingThatWorksAndEveryNameThatIsSomeoneElsesPassesInSilence() {
    assertThat(
            warningsWith(
                List.of(
                    "baton.holdAtMost=1h",
                    "baton.hold_at_most=1h",
                    "Baton.Lease=1m",
                    "$BATON_HOLD_AT_MOST=1h",
                    "$BATON_HOLDATMOST=1h",
                    "$BATON_TIMEOUT=1s",
                    "$BATON_CREATE_TABLE=false",
                    "baton.maxConnections=2",
                    "$BATON_ENDPOINT_CAN_FREE=true",
                    "baton.prefix=${baton.stage}:${BATON_REGION:eu}:",
                    "baton.stage=test",
                    "$BATON_REGION=us",
                    "$BATON_SERVICE_HOST=10.0.0.1",
                    "$BATON_REDIS_PORT=tcp://10.0.0.1:6379",
                    "$BATON_REDIS_PORT_6379_TCP_ADDR=10.0.0.1",
                    "management.health.baton.enabled=false",
                    "baton-service.url=elsewhere",
                    "batons.count=2")))
        .isEmpty();
  }

  /** A setting that starts with $ is an environment variable. */
  private static List<String> warningsWith(List<String> settings) {
    Map<String, Object> variables = new HashMap<>();
    List<String> arguments = new ArrayList<>(List.of("--baton.url=memory:"));
    for (String setting : settings) {
      if (setting.startsWith("$")) {
        variables.put(setting.substring(1, setting.indexOf('=')), setting.split("=", 2)[1]);
      } else {
        arguments.add("--" + setting);
      }
    }
    String source = SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    var environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .replace(source, new SystemEnvironmentPropertySource(source, variables));
    var application = new SpringApplication(Apps.BatonAlone.class);
    application.setEnvironment(environment);

    return Logged.warnings(() -> application.run(arguments.toArray(String[]::new)).close());
  }
}
