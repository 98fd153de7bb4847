package io.github.batonlock.redis.lettuce.internal;

import io.github.batonlock.internal.time.Deadline;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.DefaultClientResources;
import io.netty.resolver.AddressResolver;
import io.netty.resolver.AddressResolverGroup;
import io.netty.resolver.DefaultAddressResolverGroup;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds all the addresses of a server, where Lettuce would take the first. It asks an application's
 * own resolvers, and otherwise the JVM, as Jedis does. Netty's default goes straight to DNS, and
 * ignores the JVM's settings and the system's name services.
 */
final class Addresses {
  private final @Nullable ClientResources application;
  private final AddressResolver<?> resolver;

  Addresses(@Nullable ClientResources application, EventExecutor eventLoop) {
    this.application = application;
    AddressResolverGroup<?> group = DefaultAddressResolverGroup.INSTANCE;
    if (application != null
        && !application
            .addressResolverGroup()
            .equals(DefaultClientResources.DEFAULT_ADDRESS_RESOLVER_GROUP)) {
      group = application.addressResolverGroup();
    }
    this.resolver = group.getResolver(eventLoop);
  }

  /** Where the application would connect for this URI. The host may still be a name. */
  SocketAddress target(RedisURI uri) {
    return application == null
        ? InetSocketAddress.createUnresolved(uri.getHost(), uri.getPort())
        : application.socketAddressResolver().resolve(uri);
  }

  /** Each address keeps the host's name, which TLS checks. */
  List<SocketAddress> resolve(SocketAddress target, Deadline deadline) throws IOException {
    if (!(target instanceof InetSocketAddress named) || resolver.isResolved(target)) {
      return List.of(target);
    }
    List<SocketAddress> all = new ArrayList<>();
    for (SocketAddress each : deadline.await(resolver.resolveAll(target))) {
      InetSocketAddress found = (InetSocketAddress) each;
      String name = named.getHostString();
      all.add(
          found.getHostString().equals(name)
              ? found
              : new InetSocketAddress(
                  InetAddress.getByAddress(name, found.getAddress().getAddress()),
                  found.getPort()));
    }
    return all;
  }
}
