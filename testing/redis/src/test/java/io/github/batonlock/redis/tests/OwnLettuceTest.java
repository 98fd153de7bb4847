package io.github.batonlock.redis.tests;

import static io.lettuce.core.ClientOptions.ReauthenticateBehavior.ON_NEW_CREDENTIALS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.lettuce.LettuceStore;
import io.github.batonlock.redis.tests.Deployment.Tls;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.ServerConfig;
import io.github.batonlock.spi.LockStore;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.protocol.RedisHandshakeHandler;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultEventLoopGroupProvider;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.Transports;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.ChannelPromise;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an application's Lettuce client may be like. */
class OwnLettuceTest extends RedisFixture {
  @Test
  void aClusterThatAnnouncesHostNamesIsFollowed() throws Exception {
    RedisServer node = closing(Cluster.startOneNode(ServerConfig.defaults()));
    announceLocalhost(node);

    for (String preferred : new String[] {"ip", "hostname"}) {
      node.call("CONFIG", "SET", "cluster-preferred-endpoint-type", preferred);
      assertHandsOver("redis+cluster://" + node.address(), node);
    }
  }

  @Test
  void aNodeIsCalledWhatTheClientCallsIt() throws Exception {
    Certificates forTheName = Certificates.forNames("dns:localhost");
    RedisServer node = closing(Cluster.startOneNode(ServerConfig.defaults().withTls(forTheName)));
    announceLocalhost(node);

    assertHandsOver(
        "rediss+cluster://localhost:" + node.port() + "?" + Tls.trusting(forTheName), node);
  }

  @Test
  void aBlockingCallWorksOnTheClientsOnlyEventLoop() throws Exception {
    RedisServer redis = redis();
    RedisServer node = closing(Cluster.startOneNode(ServerConfig.defaults()));
    var loops = new DefaultEventLoopGroupProvider(1);
    ClientResources resources = ClientResources.builder().eventLoopGroupProvider(loops).build();
    closing(() -> loops.shutdown(0, 0, SECONDS).get());
    closing(() -> resources.shutdown().get());
    var loop = loops.allocate(Transports.eventLoopGroupClass());
    RedisClient client = closing(RedisClient.create(resources));
    RedisClusterClient cluster = closing(RedisClusterClient.create(resources, node.url()));

    for (LockStore store :
        new LockStore[] {
          LettuceStore.of(client, RedisURI.create(redis.url())), LettuceStore.of(cluster)
        }) {
      Locks locks = open(Locks.builder().store(store));

      // If the reply needed that loop, the call could only time out.
      assertThat(result(loop.submit(() -> locks.lock("job").runIfFree(Lease::ensureValid))))
          .isTrue();
    }
  }

  @Test
  void aClustersSeedGivesThePasswordAndNoDatabase() {
    RedisServer node = closing(Cluster.startOneNode(ServerConfig.defaults().withPassword("word")));
    var wrong = closing(RedisClusterClient.create("redis://other@" + node.address()));
    var right = closing(RedisClusterClient.create("redis://word@" + node.address() + "/1"));

    assertThatThrownBy(() -> LettuceStore.of(wrong))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("WRONGPASS");
    warmUp(open(Locks.builder().store(LettuceStore.of(right))));
  }

  @Test
  void aNewConnectionIsNotUsedBeforeLettuceHasActivatedIt() {
    RedisServer redis = redis();
    RedisClient client = clientWith(new LateActivation());

    warmUp(open(Locks.builder().store(LettuceStore.of(client, RedisURI.create(redis.url())))));
  }

  /**
   * Leaves a connection's activation to a later task of a busy event loop. Lettuce itself does so
   * about once in 300 logins with a password.
   */
  private static final class LateActivation implements NettyCustomizer {
    @Override
    public void afterChannelInitialized(Channel channel) {
      var delay =
          new ChannelInboundHandlerAdapter() {
            @Override
            public void channelActive(ChannelHandlerContext context) {
              context.executor().execute(() -> LockSupport.parkNanos(MILLISECONDS.toNanos(200)));
              context.executor().execute(context::fireChannelActive);
            }
          };
      ChannelPipeline pipeline = channel.pipeline();
      pipeline.addAfter(pipeline.context(RedisHandshakeHandler.class).name(), null, delay);
    }
  }

  @ParameterizedTest
  @CsvSource({"other, 0, WRONGPASS", "word, 99, DB index is out of range"})
  void aRefusedLoginIsNamedThoughLettuceReportsOnlyTheClose(
      String password, int database, String reason) {
    RedisServer redis = redis("requirepass word");
    RedisClient client = clientWith(new CloseSeenFirst());
    RedisURI uri = RedisURI.create("redis://" + password + "@" + redis.address() + "/" + database);

    for (int i = 0; i < 20; i++) { // Which thread ends the login varies.
      assertThatThrownBy(() -> LettuceStore.of(client, uri))
          .isExactlyInstanceOf(LockStoreException.class)
          .hasMessageContaining(reason);
    }
  }

  @Test
  void aHangUpIsNotBlamedOnARefusedHelloThatLettuceDoesWithout() throws Exception {
    RedisServer redis = redis("rename-command HELLO \"\"");
    HangingUpProxy proxy = closing(new HangingUpProxy(redis, "HELLO"));
    RedisClient client = closing(RedisClient.create());
    client.setOptions(ClientOptions.builder().reauthenticateBehavior(ON_NEW_CREDENTIALS).build());
    LockStore store =
        closing(LettuceStore.of(client, RedisURI.create("redis://word@" + proxy.address())));

    assertThatThrownBy(() -> store.tryAcquire("job", "owner", LONG_LEASE))
        .isInstanceOf(StoreUnavailableException.class);
    assertThat(proxy.refused()).containsOnly("AUTH");
  }

  @Test
  void aRejectedCertificateIsNamedThoughLettuceReportsOnlyTheClose() {
    Certificates untrusted = Certificates.forNames("ip:127.0.0.1");
    RedisServer redis = closing(RedisServer.start(ServerConfig.defaults().withTls(untrusted)));
    RedisURI uri = RedisURI.create("rediss://" + redis.address());

    assertThatThrownBy(() -> LettuceStore.of(clientWith(new CloseSeenFirst()), uri))
        .isExactlyInstanceOf(LockStoreException.class)
        .hasMessageContaining("TLS certificate");
  }

  /**
   * Tells Lettuce that a connection has ended as soon as it asks to close it. Under load, that
   * happens by itself when another thread than the event loop ends the login.
   */
  private static final class CloseSeenFirst implements NettyCustomizer {
    @Override
    public void afterChannelInitialized(Channel channel) {
      var early =
          new ChannelOutboundHandlerAdapter() {
            private boolean told;

            @Override
            public void close(ChannelHandlerContext context, ChannelPromise promise) {
              if (!told) {
                told = true;
                context.fireChannelInactive();
              }
              var unused = context.close(promise);
            }
          };
      ChannelPipeline pipeline = channel.pipeline();
      pipeline.addBefore(pipeline.context(RedisHandshakeHandler.class).name(), null, early);
    }
  }

  private RedisClient clientWith(NettyCustomizer customizer) {
    ClientResources resources = ClientResources.builder().nettyCustomizer(customizer).build();
    closing(() -> resources.shutdown().get());
    return closing(RedisClient.create(resources));
  }

  private static void announceLocalhost(RedisServer node) {
    assumeFalse(node.info("redis_version").startsWith("6."), "Host names came with Redis 7.");
    node.call("CONFIG", "SET", "cluster-announce-hostname", "localhost");
  }

  private void assertHandsOver(String url, RedisServer node) throws Exception {
    var model = closing(OwnLettuce.of(RedisUrl.parse(url)));
    Lease holder = take(open(Locks.builder().store(model.store())).lock("job"));
    Future<Lease> waiter = queueFor(open(Locks.builder().store(model.store())).lock("job"), node);
    holder.close();
    assertThat(result(waiter).release()).isTrue();
  }
}
