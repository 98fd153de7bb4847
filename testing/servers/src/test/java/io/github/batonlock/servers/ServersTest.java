package io.github.batonlock.servers;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ServersTest {
  @Test
  void aServerRestartsOnItsPortWithItsDataOrWithout() {
    try (RedisServer redis = RedisServer.start(ServerConfig.defaults().withPassword("a \"b"))) {
      redis.call("SET", "key", "välue");
      redis.restart();
      assertThat(redis.call("GET", "key")).isEqualTo("välue");
      redis.restartEmpty();
      assertThat(redis.call("GET", "key")).isNull();
    }
  }

  @Test
  void aServerThatCannotStartShowsItsLog() {
    assertThatThrownBy(() -> RedisServer.start("no-such-setting 1"))
        .hasMessageContaining("no-such-setting");
  }

  @Test
  void aFrozenServerDiesWithAJvmThatIsKilled() throws Exception {
    try (ChildProcess jvm = ChildProcess.start(ChildProcess.java(List.of(), Starter.class))) {
      long pid = Long.parseLong(jvm.process().inputReader().readLine());
      ProcessHandle redis = ProcessHandle.of(pid).orElseThrow();
      assertThat(redis.info().command()).isPresent();
      jvm.kill();
      // An orphan may linger unreaped, and then has no command.
      await().until(() -> redis.info().command().isEmpty());
    }
  }

  static final class Starter {
    public static void main(String[] args) throws Exception {
      RedisServer redis = RedisServer.start();
      String pid = redis.info("process_id");
      redis.freeze();
      System.out.println(pid);
      Thread.sleep(60_000);
    }
  }

  @Test
  @Tag("slow")
  void sentinelsFailOverAgainAndAgain() {
    var tls = ServerConfig.defaults().withTls(Certificates.forLoopback()).withPassword("secret");
    try (SentinelSet set = SentinelSet.start(tls)) {
      RedisServer first = set.master();
      first.call("SET", "key", "value");
      assertThat(set.failover()).isNotSameAs(first);
      set.awaitHealthy();
      assertThat(set.crashMaster()).isSameAs(first);
      assertThat(first.isMaster()).isTrue();
      assertThat(first.call("GET", "key")).isEqualTo("value");
    }
  }

  @Test
  @Tag("slow")
  void aClusterKeepsAKeyThroughAMoveAFailoverAndACrash() {
    var tls = ServerConfig.defaults().withTls(Certificates.forLoopback()).withPassword("secret");
    try (Cluster cluster = Cluster.start(tls)) {
      RedisServer source = cluster.masterOf("key");
      RedisServer target = cluster.masters().stream().filter(m -> m != source).findAny().get();
      source.call("SET", "key", "value");
      cluster.moveSlot(cluster.slotOf("key"), target);
      RedisServer promoted = cluster.failover(target);
      assertThat(cluster.masterOf("key")).isSameAs(promoted).isNotSameAs(target);
      cluster.awaitHealthy();
      assertThat(cluster.crash(promoted)).isSameAs(target);
      assertThat(target.call("GET", "key")).isEqualTo("value");
      cluster.awaitHealthy();
    }
  }
}
