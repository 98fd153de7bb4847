package io.github.batonlock.servers;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A new self-signed certificate for servers, and a trust store that holds it. */
public final class Certificates {
  /** The password of the trust store and of the key store. */
  public static final String PASSWORD = "store-password";

  private static final String ALIAS = "redis";

  private final Path folder = Scratch.newFolder("tls");
  private final SSLContext context;

  private Certificates(String subjectAlternativeNames)
      throws IOException, GeneralSecurityException {
    List<String> keytool = new ArrayList<>(List.of(ChildProcess.jdkTool("keytool"), "-genkeypair"));
    keytool.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-keyalg", "EC", "-validity", "2"));
    keytool.addAll(List.of("-alias", ALIAS, "-dname", "CN=Baton test"));
    keytool.addAll(List.of("-ext", "SAN=" + subjectAlternativeNames));
    keytool.addAll(List.of("-keystore", keyStore().toString(), "-storepass", PASSWORD));
    ChildProcess.run(keytool);

    char[] password = PASSWORD.toCharArray();
    KeyStore keys = KeyStore.getInstance(keyStore().toFile(), password);
    Certificate certificate = keys.getCertificate(ALIAS);
    writePem(certificatePem(), "CERTIFICATE", certificate.getEncoded());
    writePem(keyPem(), "PRIVATE KEY", keys.getKey(ALIAS, password).getEncoded());

    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry(ALIAS, certificate);
    try (OutputStream out = Files.newOutputStream(trustStore())) {
      trusted.store(out, password);
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(trusted);
    var identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    identity.init(keys, password);
    context = SSLContext.getInstance("TLS");
    context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
  }

  /** A certificate for {@code localhost} and {@code 127.0.0.1}. */
  public static Certificates forLoopback() {
    return forNames("dns:localhost,ip:" + Ports.HOST);
  }

  /** A certificate for names in keytool's notation, such as {@code dns:localhost,ip:127.0.0.1}. */
  public static Certificates forNames(String subjectAlternativeNames) {
    try {
      return new Certificates(subjectAlternativeNames);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Could not make a test certificate.", e);
    }
  }

  /** A PKCS12 file that holds the certificate alone. */
  public Path trustStore() {
    return folder.resolve("trust.p12");
  }

  /** A PKCS12 file that holds the certificate and its key. */
  public Path keyStore() {
    return folder.resolve("key.p12");
  }

  /** The certificate, as PEM. */
  public Path certificatePem() {
    return folder.resolve("certificate.pem");
  }

  /** The private key, as PEM. */
  Path keyPem() {
    return folder.resolve("key.pem");
  }

  /** A client's context that trusts this certificate and no other, and shows it when asked. */
  public SSLContext clientContext() {
    return context;
  }

  private static void writePem(Path file, String type, byte[] content) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.writeString(
        file, "-----BEGIN " + type + "-----\n" + body + "\n-----END " + type + "-----\n");
  }
}
