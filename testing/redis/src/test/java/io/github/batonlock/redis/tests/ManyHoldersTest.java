package io.github.batonlock.redis.tests;

import static io.github.batonlock.redis.tests.StoredFormatTest.HOLDERS;
import static io.github.batonlock.redis.tests.StoredFormatTest.LOCK;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.batonlock.spi.BatchRenewal;
import io.github.batonlock.spi.Inspection;
import io.github.batonlock.spi.LockStore;
import io.github.batonlock.spi.Renewal;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** A script blocks all of Redis, so its work must not grow with the 10,000 that share a name. */
class ManyHoldersTest extends SharingFixture {
  private static final int MANY = 10_000;
  private static final int LIMIT = 2 * MANY;
  private static final long FAR_AHEAD = 4_000_000_000_000_000L;

  @Override
  LockStore store(ClientKind client) {
    return closing(client.store(redis.url() + "?timeout=20s"));
  }

  @OnBothClients
  void everyOperationRunsTheSameCommandsAsBesideTenHolders(ClientKind client) {
    LockStore store = store(client);
    commandsBeside(10, store); // Loads the scripts.

    List<String> besideFew = commandsBeside(10, store);

    assertThat(commandsBeside(MANY, store)).isEqualTo(besideFew);
    assertThat(besideFew)
        .as("ranges of one or two members, or with a limit")
        .filteredOn(command -> command.startsWith("lua ZRANGE "))
        .isNotEmpty()
        .allMatch(command -> command.matches(".* (0 1|(\\S+) \\2)( WITHSCORES)?|.* LIMIT .*"));
  }

  private List<String> commandsBeside(int holders, LockStore store) {
    redis.call("DEL", LOCK, HOLDERS);
    share(store, "first", LIMIT);
    addHolders(holders, FAR_AHEAD);
    try (Monitor monitor = new Monitor(redis)) {
      share(store, "new", LIMIT);
      assertThat(tryToShare(store, "stricter", LONG_LEASE, 5).isGranted()).isFalse();
      assertThat(store.tryAcquire("job", "writer", LONG_LEASE).isGranted()).isFalse();
      assertThat(store.renew("job", "new", LONG_LEASE)).isTrue();
      assertThat(queueOf(store).releaseAfter("job", "new", LONG_LEASE)).isTrue();
      assertThat(store.ability(Inspection.class).orElseThrow().holder("job")).isPresent();
      assertThat(store.release("job", "new")).isTrue();
      return monitor.commands().stream().map(line -> line.replaceAll("\\d{6,}", "N")).toList();
    }
  }

  @OnBothClients
  void theLimitCountsThemAll(ClientKind client) {
    LockStore store = store(client);
    share(store, "first", MANY + 2);
    addHolders(MANY, FAR_AHEAD);

    share(store, "last", ANY);

    assertThat(tryToShare(store, "too-many", LONG_LEASE, ANY).isGranted()).isFalse();
  }

  @OnBothClients
  void thoseOfAKilledProcessAreDroppedByHundreds(ClientKind client) throws Exception {
    LockStore store = store(client);
    share(store, "live", LIMIT);
    addHolders(MANY, 1_000_000_000_000_000L);
    Monitor monitor = closing(new Monitor(redis));

    assertThat(renewAll(store, List.of("live", "holder-7"))).containsExactly(true, false);

    assertThat(sharers()).containsExactly("live");
    assertThat(redis.number("ZCARD", HOLDERS)).as("with the marker and its limit").isEqualTo(3);
    assertThat(monitor.commands())
        .filteredOn(command -> command.startsWith("lua ZREM") && command.contains(" holder-"))
        .hasSize(MANY / 100);
  }

  @OnBothClients
  void theyAreRenewedInBatches(ClientKind client) throws Exception {
    LockStore store = store(client);
    share(store, "first", LIMIT);
    addHolders(MANY, FAR_AHEAD);
    List<String> owners = IntStream.rangeClosed(1, MANY).mapToObj(i -> "holder-" + i).toList();
    long readsBefore = Long.parseLong(redis.info("total_reads_processed"));

    assertThat(renewAll(store, owners)).containsOnly(true);

    assertThat(redis.number("ZCOUNT", HOLDERS, FAR_AHEAD, "+inf")).isZero();
    assertThat(Long.parseLong(redis.info("total_reads_processed")) - readsBefore).isLessThan(MANY);
  }

  @OnBothClients
  void thoseOfALostMarkerAreFreedInTheBackground(ClientKind client) {
    LockStore store = store(client);
    share(store, "first", LIMIT);
    addHolders(MANY, FAR_AHEAD);
    redis.call("DEL", LOCK);
    long deletes = calls(redis, "del");

    share(store, "next", 2);

    assertThat(sharers()).containsExactly("next");
    assertThat(calls(redis, "del")).isEqualTo(deletes);
  }

  private static List<Boolean> renewAll(LockStore store, List<String> owners) throws Exception {
    List<CompletableFuture<Boolean>> answers =
        store
            .ability(BatchRenewal.class)
            .orElseThrow()
            .renewAll(owners.stream().map(owner -> Renewal.of("job", owner, LONG_LEASE)).toList());
    result(CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new)));
    return answers.stream().map(CompletableFuture::join).toList();
  }

  private void addHolders(int count, long lapseAtMicros) {
    String script =
        """
        for i = 1, ARGV[1] do
          redis.call('ZADD', KEYS[1], ARGV[2], 'holder-' .. i, ARGV[3], '\\1limit:holder-' .. i)
        end""";
    redis.call("EVAL", script, 1, HOLDERS, count, lapseAtMicros, LIMIT);
  }
}
