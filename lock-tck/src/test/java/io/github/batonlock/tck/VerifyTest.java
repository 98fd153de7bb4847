package io.github.batonlock.tck;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.servers.ChildProcess;
import io.github.batonlock.spi.Attempt;
import io.github.batonlock.tck.internal.model.Rule;
import io.github.batonlock.tck.internal.model.Time;
import io.github.batonlock.tck.internal.runner.Arguments;
import io.github.batonlock.tck.internal.runner.ProviderUnderTest;
import io.github.batonlock.tck.stores.QueueStore;
import io.github.batonlock.tck.stores.TableStore;
import io.github.batonlock.tck.stores.TestProvider;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest {
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

  @Test
  void printsALineForEachRuleAndExitsWithZero() throws Exception {
    assertThat(verify(TestProvider.serve(TableStore::new), "p2", "N1")).isZero();
    assertThat(output().lines())
        .satisfiesExactly(
            line -> assertThat(line).isEqualTo("P2 PASS " + Rule.P2.statement),
            line -> assertThat(line).isEqualTo("N1 N/A the URL does not name one host and port"),
            line -> assertThat(line).startsWith("1 passed, 0 failed, 1 not applicable, in "));
  }

  @Test
  void aFailureReadsLikeABugReportWithItsStepsShrunk() throws Exception {
    String url =
        TestProvider.serve(
            table ->
                new TableStore(table) {
                  @Override
                  protected String key(String name) {
                    return name.replace("a[b]c", "a*");
                  }
                });

    assertThat(verify(url, "S8", "--seed=42")).isOne();

    assertThat(
            output()
                .replaceAll(" *\\d+\\.\\d{3} +\\d+\\.\\d{3} +", "    TIMES ")
                .replaceAll("token \\d+", "token N"))
        .startsWith(
            """
            S8 FAIL Names are compared exactly and are independent: case, spaces, braces, any script, the longest allowed.
                Steps (ms when sent, ms when answered):
                TIMES client 2  tryAcquire("a*", "owner1", 300,000 ms) -> granted, token N
                TIMES client 1  tryAcquire("a[b]c", "owner6", 300,000 ms) -> busy
                Expected: granted, because nobody has held this name
                Happened: tryAcquire("a[b]c", "owner6", 300,000 ms) -> busy
                Seed: 42 (to repeat it: -Dbaton.tck.seed=42)
            """);
  }

  @Test
  void aBlockedRuleBringsTheReportOfTheBrokenOneAndExitsWithOne() throws Exception {
    assertThat(verify(LockProviderTckTest.TokenNeverRises.URL, "P2", "--slack=0")).isOne();
    assertThat(output())
        .startsWith("P2 BLOCKED mend S7 first")
        .contains("S7 FAIL", "0 passed, 1 failed, 0 not applicable, 1 blocked");
  }

  @Test
  void usesNamesOfItsOwnAndLeavesNoLongLockBehind() throws Exception {
    Set<String> names = ConcurrentHashMap.newKeySet();
    AtomicReference<TableStore.Table> shared = new AtomicReference<>();
    String url =
        TestProvider.serve(
            table -> {
              shared.set(table);
              return new QueueStore(table) {
                @Override
                protected String key(String name) {
                  names.add(name);
                  return name;
                }
              };
            });

    assertThat(verify(url, "S1", "S8", "P1", "M", "L5", "Q1", "Q3", "I1", "B1", "--slack=0"))
        .isZero();

    assertThat(names).isNotEmpty().allMatch(name -> name.contains("baton-tck-"));
    assertThat(shared.get().rows.values()).noneMatch(row -> row.ends() > TableStore.now() + 5000);
  }

  @Test
  void aProviderThatHangsFailsItsRuleAndTheRestGoOn() throws Exception {
    Semaphore never = new Semaphore(0);
    String url =
        TestProvider.serve(
            table ->
                new TableStore(table) {
                  @Override
                  public Attempt tryAcquire(String name, String owner, Duration lease) {
                    if (name.length() > 1000) {
                      never.acquireUninterruptibly();
                    }
                    return super.tryAcquire(name, owner, lease);
                  }
                });
    try {
      assertThat(verify(url, "S8", "P2", "--timeout=500ms")).isOne();
    } finally {
      never.release(100);
    }
    assertThat(output())
        .contains("S8 FAIL", "ms) still hangs", "Semaphore.acquireUninterruptibly", "P2 PASS");
  }

  @Test
  void aStoreThatIsSlowToOpenHasNotHung() throws Exception {
    AtomicBoolean cold = new AtomicBoolean(true);
    String url =
        TestProvider.serve(
            table -> {
              if (cold.getAndSet(false)) {
                LockSupport.parkNanos(Time.nanos(3000));
              }
              return new TableStore(table);
            });
    assertThat(verify(url, "P2", "--timeout=100ms")).as(this::output).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "table://app:hunter2@store/x",
        "table://app:hunter%32@store/x",
        "table://store/x?password=hunter2",
        "nobody://:hunter2@store:1",
        "app:hunter2@store",
        "table:x hunter2",
        "table:x table://:hunter2@store",
        "table:x --password=hunter2",
        "table:x --slack=hunter2"
      })
  void printsNoPassword(String commandLine) throws Exception {
    assertThat(verify((commandLine + " L1").split(" ", -1))).isPositive();
    assertThat(output()).isNotBlank().doesNotContain("hunter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "s2|[S2]",
        "S1|[S1]",
        "'s10, p1,'|[S10, P1]",
        "N2 S2 n2|[S2, N2]",
        "q|[Q1, Q2, Q3]",
        "M*|[M1, M2]",
        "S8-S10|[S8, S9, S10]",
        "n1-2|[N1, N2]",
        "S2_onlyTheOwnerReleases|[S2]"
      })
  void takesRulesAsPeopleTypeThem(String typed, String rules) {
    assertThat(Arguments.parse(List.of("table:x", typed)).rules()).hasToString(rules);
  }

  @Test
  void takesOptionsInAnyPlaceAndForm() {
    ProviderUnderTest provider =
        Arguments.parse(
                List.of("--Slack", "1.5S", " TABLE:x ", "--timeout=250 ms", "--provider=Test"))
            .provider();
    assertThat(List.of(provider.url, provider.slack, provider.timeout, provider.providerName))
        .isEqualTo(List.of("table:x", 1500L, 250L, "test"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "S2|Give the store's URL",
        "table:x S11|S11 is not a rule",
        "table:x --slak=1s|There is no option --slak",
        "table:x --slack=2|--slack needs a number and a unit",
        "table:x --timeout=0|must be from 1 ms to 1 minute",
        "table:x --seed|--seed needs a value",
        "table:x --seed=abc|--seed must be the whole number"
      })
  void refusesBadArgumentsWithTheCause(String commandLine, String cause) throws Exception {
    assertThat(verify(commandLine.split(" ", -1))).isEqualTo(2);
    assertThat(output()).contains(cause, "Usage:");
  }

  @Test
  void theProcessExitsWithOneWhenARuleFails() throws Exception {
    assertThat(verifyInNewJvm(System.getProperty("java.class.path"), "nobody:x")).isOne();
    assertThat(output()).contains("L1 FAIL");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jqwik", "jqwik-engine"})
  void aMissingJarIsNamedAndNotBlamedOnTheProvider(String jars) throws Exception {
    String classpath = ChildProcess.classpathWithout("^" + jars);

    assertThat(verifyInNewJvm(classpath, "table:x")).as(this::output).isEqualTo(2);
    assertThat(output()).contains("jqwik-engine").doesNotContain("FAIL");
  }

  private int verifyInNewJvm(String classpath, String url) throws Exception {
    Process process =
        ChildProcess.java(classpath, List.of(), Verify.class, url, "L1")
            .redirectErrorStream(true)
            .start();
    process.getInputStream().transferTo(printed);
    return process.waitFor();
  }

  private int verify(String... args) throws InterruptedException {
    PrintStream both = new PrintStream(printed, true, StandardCharsets.UTF_8);
    return Verify.run(List.of(args), both, both);
  }

  private String output() {
    return printed.toString(StandardCharsets.UTF_8);
  }
}
