package io.github.batonlock.redis.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.LockStoreException;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.redis.tests.Deployment.Tls;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.ServerConfig;

/** Certificates are checked. */
class TlsTest extends RedisFixture {
  private static final Certificates FOR_THE_NAME_ONLY = Certificates.forNames("dns:localhost");

  private final RedisServer redis =
      closing(RedisServer.start(ServerConfig.defaults().withTls(FOR_THE_NAME_ONLY)));

  @OnBothClients
  void aTrustedCertificateCountsOnlyForItsOwnHostName(ClientKind client) {
    String rest = ":" + redis.port() + "?" + Tls.trusting(FOR_THE_NAME_ONLY);

    take(open(client, "rediss://localhost" + rest).lock("job"));

    assertThat(ownerOf(redis, "job")).isNotNull();
    assertRejected(client, "rediss://127.0.0.1" + rest);
  }

  @OnBothClients
  void aCertificateThatIsNotInTheTrustStoreIsRejected(ClientKind client) {
    assertRejected(client, "rediss://localhost:" + redis.port());
    assertRejected(client, "rediss://localhost:" + redis.port() + "?" + Tls.trusting(Tls.LOOPBACK));
  }

  @OnBothClients
  void plainTextToATlsPortIsAFailureAndNeverBusy(ClientKind client) {
    assertThatThrownBy(() -> open(client, "redis://" + redis.address()).lock("job").tryAcquire())
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining(redis.address());
  }

  private void assertRejected(ClientKind client, String url) {
    assertThatThrownBy(() -> open(client, url))
        .isInstanceOf(LockStoreException.class)
        .isNotInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("certificate");
  }
}
