package org.evencast.adapters.mqtt;

import com.hivemq.client.mqtt.exceptions.MqttDecodeException;
import com.hivemq.client.mqtt.exceptions.MqttEncodeException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5PubAckException;
import com.hivemq.client.mqtt.mqtt5.message.connect.connack.Mqtt5ConnAckReasonCode;
import com.hivemq.client.mqtt.mqtt5.message.publish.puback.Mqtt5PubAckReasonCode;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.net.OutageException;

/** Says in plain words why a call failed. Of a broker's answer it repeats only the reason code. */
final class MqttFailures {
  private final BrokerAddress broker;

  MqttFailures(BrokerAddress broker) {
    this.broker = broker;
  }

  OutageException cannotConnect(Throwable failure) {
    return new OutageException("cannot connect to " + broker + ": " + whyNot(failure), null);
  }

  /** The failure of one message. */
  IOException explain(Throwable failure) {
    Optional<Mqtt5PubAckReasonCode> refusal =
        find(failure, Mqtt5PubAckException.class).map(e -> e.getMqttMessage().getReasonCode());
    if (refusal.isPresent()) {
      String words = broker + " refused the message: " + words(refusal.get());
      return refusal.get() == Mqtt5PubAckReasonCode.QUOTA_EXCEEDED
          ? new OutageException(words, null)
          : new IOException(words);
    }
    if (has(failure, MqttEncodeException.class)) {
      return new IOException("the message is larger than " + broker + " allows");
    }
    if (has(failure, TimeoutException.class)) {
      return new OutageException("no answer in time from " + broker, null);
    }
    String reason =
        find(failure, Mqtt5DisconnectException.class)
            .map(e -> ": " + words(e.getMqttMessage().getReasonCode()))
            .orElse("");
    return new OutageException("the connection to " + broker + " broke" + reason, null);
  }

  private String whyNot(Throwable failure) {
    Optional<Mqtt5ConnAckReasonCode> answer =
        find(failure, Mqtt5ConnAckException.class).map(e -> e.getMqttMessage().getReasonCode());
    if (answer.isPresent()) {
      return switch (answer.get()) {
        case BAD_USER_NAME_OR_PASSWORD, NOT_AUTHORIZED -> "it refuses the user or the password";
        case UNSUPPORTED_PROTOCOL_VERSION -> "it does not speak MQTT 5";
        default -> words(answer.get());
      };
    } else if (has(failure, UnknownHostException.class)) {
      return "its name is unknown";
    } else if (has(failure, CertificateException.class)) {
      return "certificate not trusted: it must be for that name, and from an authority in "
          + (broker.ca() == null
              ? "Java's trust store, or in the file that 'ca' names"
              : broker.ca());
    } else if (has(failure, SSLException.class)) {
      return "TLS failed (this may not be its port for mqtts://)";
    } else if (has(failure, ConnectException.class) || has(failure, NoRouteToHostException.class)) {
      return "it is down or cannot be reached";
    } else if (has(failure, MqttDecodeException.class)) {
      return "its answer is not MQTT 5";
    }
    return "it does not answer, or hangs up"
        + (broker.tls() ? " (it may expect mqtt://)" : " (it may expect mqtts://)");
  }

  private static String words(Enum<?> code) {
    return code.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static boolean has(Throwable failure, Class<? extends Throwable> type) {
    return find(failure, type).isPresent();
  }

  private static <T extends Throwable> Optional<T> find(Throwable failure, Class<T> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }
}
