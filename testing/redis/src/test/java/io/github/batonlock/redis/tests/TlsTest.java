package io.github.batonlock.redis.tests;

import static io.github.batonlock.testing.Eventually.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.batonlock.Lease;
import io.github.batonlock.LockStoreException;
import io.github.batonlock.Locks;
import io.github.batonlock.StoreUnavailableException;
import io.github.batonlock.redis.internal.config.RedisUrl;
import io.github.batonlock.redis.tests.Deployment.Tls;
import io.github.batonlock.servers.Certificates;
import io.github.batonlock.servers.Cluster;
import io.github.batonlock.servers.RedisServer;
import io.github.batonlock.servers.SentinelSet;
import io.github.batonlock.servers.ServerConfig;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.Test;

/** Certificates are checked, in both directions. */
class TlsTest extends RedisFixture {
  private static final Certificates FOR_THE_NAME_ONLY = Certificates.forNames("dns:localhost");
  private static final ServerConfig TLS = ServerConfig.defaults().withTls(FOR_THE_NAME_ONLY);
  private static final ServerConfig MUTUAL = TLS.with("tls-auth-clients yes");
  private static final String TRUST = Tls.trusting(FOR_THE_NAME_ONLY);
  private static final List<ClientKind> CLIENTS = List.of(ClientKind.JEDIS, ClientKind.LETTUCE);

  @OnBothClients
  void aTrustedCertificateCountsOnlyForItsOwnHostName(ClientKind client) throws Exception {
    RedisServer redis = start(TLS);

    assertLocks(client, byName(redis) + TRUST, redis);
    assertRefused(client, redis.url() + "?" + TRUST)
        .hasMessageContaining("insecureSkipHostnameCheck=true");
  }

  @OnBothClients
  void aCertificateThatIsNotInTheTrustStoreIsRejected(ClientKind client) {
    RedisServer redis = start(TLS);

    assertRefused(client, byName(redis))
        .hasMessageContainingAll("trustStore", "insecureSkipCertificateCheck=true");
    assertRefused(client, byName(redis) + Tls.trusting(Tls.LOOPBACK));
  }

  @OnBothClients
  void skippingTheHostNameCheckStillNeedsATrustedCertificate(ClientKind client) throws Exception {
    RedisServer redis = start(TLS);
    String url = redis.url() + "?insecureSkipHostnameCheck=true&";

    assertLocks(client, url + TRUST, redis);
    assertRefused(client, url + Tls.trusting(Tls.LOOPBACK));
    assertRefused(client, url);
  }

  /** As on Heroku. */
  @OnBothClients
  void aSelfSignedCertificateForAnotherNameNeedsTheCheckSkipped(ClientKind client)
      throws Exception {
    RedisServer redis = start(TLS);

    assertLocks(client, redis.url() + "/?InsecureSkipCertificateCheck = TRUE", redis);
    assertRefused(client, redis.url() + "?insecureSkipCertificateCheck=false");
  }

  /** As on Azure. */
  @Test
  void aClusterThatAnnouncesAddressesMayShowTheCertificateOfItsSeed() throws Exception {
    RedisServer node = closing(Cluster.startOneNode(TLS));
    String byName = "rediss+cluster://LocalHost:" + node.port() + "?";

    for (ClientKind client : CLIENTS) {
      assertLocks(client, byName + TRUST, node);
      assertRefused(client, byName + Tls.trusting(Tls.LOOPBACK));
      assertRefused(client, "rediss+cluster://" + node.address() + "?" + TRUST);
    }
  }

  @Test
  void aMasterThatSentinelsAnnounceByAddressMayShowTheirCertificate() throws Exception {
    SentinelSet set = closing(SentinelSet.start(MUTUAL));
    String url = set.url().replace(set.master().host(), "localhost") + "&" + TRUST;

    for (ClientKind client : CLIENTS) {
      assertLocks(client, url + "&" + Tls.showing(FOR_THE_NAME_ONLY), set.master());
      assertRefused(client, url).hasMessageContaining("keyStore");
    }
  }

  /** TLS 1.3 refuses after the handshake, and 1.2 during it. */
  @OnBothClients
  void aServerThatWantsAClientCertificateGetsItOrSaysSo(ClientKind client) throws Exception {
    for (String protocol : List.of("TLSv1.2", "TLSv1.3")) {
      RedisServer redis = start(MUTUAL.with("tls-protocols " + protocol));
      String url = byName(redis) + TRUST;

      assertLocks(client, url + "&" + Tls.showing(FOR_THE_NAME_ONLY), redis);
      for (String refused :
          List.of(url, url.replace("//", "//:word@"), url + "&" + Tls.showing(Tls.LOOPBACK))) {
        assertRefused(client, refused).hasMessageContainingAll("client certificate", "keyStore");
      }
    }
  }

  @OnBothClients
  void theJvmsKeyStoreIsTheDefault(ClientKind client) throws Exception {
    RedisServer redis = start(MUTUAL);
    List<String> jvmOptions =
        List.of(
            "-Djavax.net.ssl.keyStore=" + FOR_THE_NAME_ONLY.keyStore(),
            "-Djavax.net.ssl.keyStorePassword=" + Certificates.PASSWORD);
    Map<String, String> environment =
        Map.of("BATON_PROVIDER", client.provider(), "BATON_URL", byName(redis) + TRUST);

    ChildJvm child = closing(ChildJvm.start(jvmOptions, environment, "hold", "PT1M", "PT0S"));

    assertThat(child.answer()).containsOnlyDigits();
  }

  @Test
  void aKeyStoreWithNoKeyIsRefused() {
    String url = "rediss://localhost:1?" + TRUST.replace("trustStore", "keyStore");

    assertThatThrownBy(() -> RedisUrl.parse(url))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("no private key");
  }

  @OnBothClients
  void aServerThatOnlyOffersToTakeACertificateAndHangsUpIsAnOutage(ClientKind client) {
    RedisServer redis = start(TLS.with("tls-auth-clients optional"));
    var proxy = proxyTo(redis);
    Locks locks = open(client, "rediss://localhost:" + proxy.port() + "?" + TRUST);
    warmUp(locks);

    redis.kill();

    assertThatThrownBy(() -> locks.lock("job").tryAcquire())
        .isInstanceOf(StoreUnavailableException.class);
  }

  /** As behind a load balancer that takes the connection for a server that is gone. */
  @OnBothClients
  void aSubscriptionWhoseHandshakeIsNeverAnsweredIsTriedAgain(ClientKind client) throws Exception {
    RedisServer redis = start(TLS);
    var proxy = proxyTo(redis);
    Lease holder = take(open(client, byName(redis) + TRUST).lock("job"));
    Locks locks = open(client, "rediss://localhost:" + proxy.port() + "?" + TRUST);
    warmUp(locks);
    proxy.stall();
    int before = proxy.messages();
    Future<Lease> waiter = waitFor(locks.lock("job"));
    await().until(() -> proxy.messages() >= before + 2); // The handshake, and the waiter's request.

    proxy.blackHole();
    proxy.heal();

    await().until(() -> !redis.list("PUBSUB", "CHANNELS").isEmpty());
    holder.close();
    assertThat(result(waiter).release()).isTrue();
  }

  /** The first call sends its script in full, and so has to write before it reads. */
  @OnBothClients
  void aCallWhoseHandshakeIsNeverAnsweredTakesOneTimeout(ClientKind client) {
    Duration timeout = SCHEDULING.plusSeconds(1);
    var proxy = proxyTo(start(TLS));
    Locks locks =
        open(client, "rediss://localhost:" + proxy.port() + "?timeout=" + timeout + "&" + TRUST);
    proxy.cut();
    proxy.stall();
    long start = System.nanoTime();

    assertThatThrownBy(() -> locks.lock("job").tryAcquire())
        .isInstanceOf(StoreUnavailableException.class);

    assertThat(since(start)).isLessThan(timeout.plus(SCHEDULING));
  }

  @OnBothClients
  void plainTextToATlsPortIsAFailureAndNeverBusy(ClientKind client) {
    RedisServer redis = start(TLS);

    assertThatThrownBy(() -> open(client, "redis://" + redis.address()).lock("job").tryAcquire())
        .isInstanceOf(LockStoreException.class)
        .hasMessageContaining(redis.address());
  }

  private RedisServer start(ServerConfig config) {
    return closing(RedisServer.start(config));
  }

  private static String byName(RedisServer redis) {
    return "rediss://localhost:" + redis.port() + "?";
  }

  /** A waiter queues only if the subscription's connection works too. */
  private void assertLocks(ClientKind client, String url, RedisServer master) throws Exception {
    Lease holder = result(waitFor(open(client, url).lock("job")));
    Future<Lease> waiter = queueFor(open(client, url).lock("job"), master);
    holder.close();
    assertThat(result(waiter).release()).isTrue();
  }

  private AbstractThrowableAssert<?, ?> assertRefused(ClientKind client, String url) {
    return assertThatThrownBy(() -> open(client, url), "%s %s", client, url)
        .isInstanceOf(LockStoreException.class)
        .isNotInstanceOf(StoreUnavailableException.class)
        .hasMessageContaining("certificate");
  }
}
