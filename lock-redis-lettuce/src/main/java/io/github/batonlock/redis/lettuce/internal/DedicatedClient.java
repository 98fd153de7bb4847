package io.github.batonlock.redis.lettuce.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.batonlock.internal.time.Deadline;
import io.github.batonlock.redis.internal.connection.Failures;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.ClientOptions.ReauthenticateBehavior;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.lettuce.core.resource.SocketAddressResolver;
import io.lettuce.core.resource.Transports;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.resolver.NoopAddressResolverGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The store's own Lettuce client. It has threads of its own, so an application that blocks one of
 * its event loops, even in a call to Baton, holds up no reply and no renewal.
 */
final class DedicatedClient {
  final Duration timeout;
  private final ClientResources resources;
  private final RedisClient client;
  private final Addresses addresses;
  private final LoginRefusals refusals = new LoginRefusals();
  private final PendingActivations activations = new PendingActivations();
  private final Map<SocketAddress, SocketAddress> lastReached = new ConcurrentHashMap<>();

  /** Takes TLS, socket options and ways to reach a host from an application's, if there is one. */
  DedicatedClient(ClientOptions model, @Nullable ClientResources application, Duration timeout) {
    this.timeout = timeout;
    NettyCustomizer customizer =
        application == null ? new NettyCustomizer() {} : application.nettyCustomizer();
    resources =
        ClientResources.builder()
            .socketAddressResolver(new PinnedResolver())
            .addressResolverGroup(NoopAddressResolverGroup.INSTANCE)
            .nettyCustomizer(
                new InOrder(
                    List.of(
                        customizer,
                        new HandshakeFirst(),
                        refusals,
                        activations,
                        new SharedWrites())))
            .build();
    client = RedisClient.create(resources);
    client.setOptions(options(model, timeout));
    addresses =
        new Addresses(
            application,
            resources.eventLoopGroupProvider().allocate(Transports.eventLoopGroupClass()).next());
  }

  /** Tries each address of the host, starting with the one that worked last. */
  <C> C connect(RedisURI uri, BiFunction<RedisClient, RedisURI, C> how) throws IOException {
    SocketAddress target = addresses.target(uri);
    List<SocketAddress> all;
    try {
      all = new ArrayList<>(addresses.resolve(target, Deadline.forBackgroundWork(timeout)));
    } catch (IOException unknownHere) {
      try {
        // The application may have set up a SOCKS proxy, which resolves the name itself.
        return connectTo(target, uri, how);
      } catch (RedisConnectionException e) {
        throw unknownHere;
      }
    }
    SocketAddress last = lastReached.get(target);
    all.sort(Comparator.comparing(address -> !address.equals(last)));
    for (int i = 0; ; i++) {
      try {
        C connection = connectTo(all.get(i), uri, how);
        if (all.size() > 1) {
          lastReached.put(target, all.get(i));
        }
        return connection;
      } catch (RedisConnectionException e) {
        boolean refused =
            Failures.causeOf(e, RedisCommandExecutionException.class) != null
                || Failures.causeOf(e, CertificateException.class) != null;
        if (refused || i == all.size() - 1) {
          throw e;
        }
      }
    }
  }

  private <C> C connectTo(
      SocketAddress address, RedisURI uri, BiFunction<RedisClient, RedisURI, C> how) {
    C connection =
        refusals.explaining(address, () -> how.apply(client, new Pinned(uri, address, timeout)));
    activations.await(Deadline.after(timeout));
    return connection;
  }

  void shutDown() {
    Deadline deadline = Deadline.after(Duration.ofSeconds(3));
    deadline.awaitQuietly(client.shutdownAsync(0, 2, SECONDS));
    deadline.awaitQuietly(resources.shutdown(0, 2, SECONDS));
  }

  /** RESP2 needs no {@code HELLO}, but a subscriber can log in again only on RESP3. */
  private static ClientOptions options(ClientOptions model, Duration timeout) {
    ClientOptions.Builder options = ClientOptions.builder().protocolVersion(ProtocolVersion.RESP2);
    try {
      if (model.getReauthenticateBehaviour() != ReauthenticateBehavior.DEFAULT) {
        options.reauthenticateBehavior(model.getReauthenticateBehaviour());
        options.protocolVersion(model.getConfiguredProtocolVersion());
      }
    } catch (NoSuchMethodError beforeLettuce66) {
      // It never logs in again.
    }
    try {
      options.maintNotificationsConfig(MaintNotificationsConfig.disabled());
    } catch (NoClassDefFoundError lettuce6) {
      // Only Lettuce 7 asks for those notifications, with a CLIENT command.
    }
    return options
        .autoReconnect(false)
        .pingBeforeActivateConnection(false)
        .timeoutOptions(TimeoutOptions.builder().timeoutCommands(false).build())
        .socketOptions(model.getSocketOptions().mutate().connectTimeout(timeout).build())
        .sslOptions(model.getSslOptions())
        .build();
  }

  /** Lettuce takes only one customizer. */
  private record InOrder(List<NettyCustomizer> all) implements NettyCustomizer {
    @Override
    public void afterBootstrapInitialized(Bootstrap bootstrap) {
      all.forEach(each -> each.afterBootstrapInitialized(bootstrap));
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
      all.forEach(each -> each.afterChannelInitialized(channel));
    }
  }

  /** A URI that leads to one address. */
  @SuppressWarnings("serial") // It is never serialized.
  private static final class Pinned extends RedisURI {
    final SocketAddress address;

    Pinned(RedisURI uri, SocketAddress address, Duration timeout) {
      this.address = address;
      setHost(uri.getHost());
      setPort(uri.getPort());
      setSocket(uri.getSocket());
      setDatabase(uri.getDatabase());
      setClientName(uri.getClientName());
      applySsl(uri);
      applyAuthentication(uri);
      setTimeout(timeout);
      try {
        // Otherwise Lettuce sends CLIENT SETINFO, on which some proxies hang up.
        setLibraryName("");
        setLibraryVersion("");
      } catch (NoSuchMethodError lettuce62) {
        // It never sends that.
      }
    }
  }

  private static final class PinnedResolver extends SocketAddressResolver {
    @Override
    public SocketAddress resolve(RedisURI uri) {
      return ((Pinned) uri).address;
    }
  }
}
