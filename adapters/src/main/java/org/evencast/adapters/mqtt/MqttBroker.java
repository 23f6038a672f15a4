package org.evencast.adapters.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.hivemq.client.mqtt.MqttClientTransportConfig;
import com.hivemq.client.mqtt.MqttClientTransportConfigBuilder;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5AsyncClient;
import com.hivemq.client.mqtt.mqtt5.Mqtt5Client;
import com.hivemq.client.mqtt.mqtt5.Mqtt5ClientBuilder;
import com.hivemq.client.mqtt.mqtt5.message.auth.Mqtt5SimpleAuth;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.TrustManagerFactory;
import org.evencast.adapters.tls.CaBundle;
import org.evencast.common.broker.Broker;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.net.OutageException;
import org.jspecify.annotations.Nullable;

/**
 * A broker, through HiveMQ's client. It speaks MQTT 5, because under 3.1.1 a broker may acknowledge
 * a message that it refuses. The outbox repeats what fails, so no session outlasts a connection.
 */
public final class MqttBroker implements Broker {
  /** For each of TCP, TLS and MQTT's own handshake. */
  private static final long CONNECT_SECONDS = 5;

  private static final long ANSWER_SECONDS = 10;
  private static final int KEEP_ALIVE_SECONDS = 30;

  /** How much of a password file is read. */
  private static final int MOST_PASSWORD_BYTES = 4096;

  private final BrokerAddress address;
  private final MqttFailures failures;
  private final AtomicReference<@Nullable Mqtt5AsyncClient> connection = new AtomicReference<>();
  private volatile boolean closed;

  /** Touches nothing yet. */
  public MqttBroker(BrokerAddress address) {
    this.address = address;
    failures = new MqttFailures(address);
  }

  @Override
  public CompletableFuture<?> publish(String topic, byte[] payload) throws OutageException {
    Mqtt5AsyncClient client = connected();
    return client
        .publishWith()
        .topic(topic)
        .qos(MqttQos.AT_LEAST_ONCE)
        .contentType("application/json")
        .payload(payload)
        .send()
        .thenApply(result -> result.getError().map(failures::explain))
        .orTimeout(ANSWER_SECONDS, TimeUnit.SECONDS)
        .exceptionally(failure -> Optional.of(failures.explain(failure)))
        .thenCompose(
            failure -> failure.isEmpty() ? completedFuture(true) : failed(client, failure.get()));
  }

  @Override
  public void close() {
    closed = true;
    Mqtt5AsyncClient client = connection.get();
    if (client != null) {
      drop(client);
    }
  }

  private CompletableFuture<Boolean> failed(Mqtt5AsyncClient client, IOException failure) {
    if (failure instanceof OutageException) {
      drop(client);
    }
    return CompletableFuture.failedFuture(failure);
  }

  private Mqtt5AsyncClient connected() throws OutageException {
    Mqtt5AsyncClient known = connection.get();
    if (known != null && known.getState().isConnected()) {
      return known;
    }
    Mqtt5AsyncClient client = newClient();
    try {
      client.connectWith().keepAlive(KEEP_ALIVE_SECONDS).send().join();
    } catch (CompletionException e) {
      throw failures.cannotConnect(e);
    }
    connection.set(client);
    if (closed) {
      drop(client);
      throw new OutageException("the broker's client is closed", null);
    }
    return client;
  }

  private Mqtt5AsyncClient newClient() throws OutageException {
    Mqtt5ClientBuilder builder =
        Mqtt5Client.builder()
            // Every broker takes 23 letters and digits. Two connections must not share them.
            .identifier("evencast" + Long.toString(new SecureRandom().nextLong() >>> 1, 36))
            .transportConfig(transport())
            .executorConfig()
            .nettyThreads(1)
            .applyExecutorConfig();
    String user = address.user();
    if (user != null) {
      var login = Mqtt5SimpleAuth.builder().username(user);
      byte[] password = password();
      builder = builder.simpleAuth((password == null ? login : login.password(password)).build());
    }
    return builder.buildAsync();
  }

  /** TLS belongs here: once it has a transport, the client's builder ignores its own sslConfig. */
  private MqttClientTransportConfig transport() throws OutageException {
    MqttClientTransportConfigBuilder transport =
        MqttClientTransportConfig.builder()
            .serverHost(address.host().replaceAll("[\\[\\]]", ""))
            .serverPort(address.port())
            .socketConnectTimeout(CONNECT_SECONDS, TimeUnit.SECONDS)
            .mqttConnectTimeout(CONNECT_SECONDS, TimeUnit.SECONDS);
    if (!address.tls()) {
      return transport.build();
    }
    return transport
        .sslConfig()
        .trustManagerFactory(trust())
        .handshakeTimeout(CONNECT_SECONDS, TimeUnit.SECONDS)
        .applySslConfig()
        .build();
  }

  private @Nullable TrustManagerFactory trust() throws OutageException {
    Path ca = address.ca();
    try {
      return ca == null ? null : CaBundle.read(ca);
    } catch (IOException | GeneralSecurityException e) {
      throw new OutageException("cannot read certificates from " + ca, e);
    }
  }

  private byte @Nullable [] password() throws OutageException {
    Path file = address.passwordFile();
    if (file == null) {
      return address.password() == null ? null : address.password().getBytes(UTF_8);
    }
    try (InputStream in = Files.newInputStream(file)) {
      String text = new String(in.readNBytes(MOST_PASSWORD_BYTES), UTF_8);
      return text.lines().findFirst().orElse("").getBytes(UTF_8);
    } catch (IOException e) {
      throw new OutageException("cannot read the password from " + DiskErrors.describe(file, e), e);
    }
  }

  /** A connection whose peer hangs ends by its keep-alive, if it cannot even say goodbye. */
  private void drop(Mqtt5AsyncClient client) {
    if (connection.compareAndSet(client, null)) {
      CompletableFuture<?> unused = client.disconnect();
    }
  }
}
