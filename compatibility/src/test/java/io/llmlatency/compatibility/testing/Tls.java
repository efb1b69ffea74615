package io.llmlatency.compatibility.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** A certificate for the loopback address that is made for this run, for both ends to use. */
public final class Tls {
  private static final String PASSWORD = "dummy-password";

  public static final SSLContext CONTEXT;
  public static final X509TrustManager TRUST;

  static {
    try {
      KeyStore store = newKeyStore();
      KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
      keys.init(store, PASSWORD.toCharArray());
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      TRUST = (X509TrustManager) trust.getTrustManagers()[0];
      CONTEXT = SSLContext.getInstance("TLS");
      CONTEXT.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    } catch (GeneralSecurityException | IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private Tls() {}

  private static KeyStore newKeyStore()
      throws GeneralSecurityException, IOException, InterruptedException {
    Path file = Files.createTempDirectory("tls").resolve("keys.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=loopback"));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost", "-storepass", PASSWORD));
    command.addAll(List.of("-keystore", file.toString()));
    try {
      assertThat(new ProcessBuilder(command).start().waitFor()).as("keytool's status").isZero();
      return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    } finally {
      Files.deleteIfExists(file);
      Files.delete(file.getParent());
    }
  }
}
