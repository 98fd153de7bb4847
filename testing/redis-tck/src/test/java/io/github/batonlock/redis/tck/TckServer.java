package io.github.batonlock.redis.tck;

import io.github.batonlock.servers.RedisServer;
import org.testcontainers.containers.GenericContainer;

/** The server of the two standalone TCKs. It starts on first use and ends with this JVM. */
final class TckServer {
  static final String URL = start(System.getenv("REDIS_IMAGE"));

  private TckServer() {}

  private static String start(String image) {
    if (image == null || image.isBlank()) {
      return RedisServer.start().url();
    }
    GenericContainer<?> container = new GenericContainer<>(image.strip()).withExposedPorts(6379);
    container.start();
    return "redis://" + container.getHost() + ":" + container.getFirstMappedPort();
  }
}
