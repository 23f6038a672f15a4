package org.evencast.common.broker;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Broker} is, and how to log in. Its text has no password.
 *
 * @param host a name, or an address; one of IPv6 is in brackets
 * @param ca a PEM file of the authorities to trust; null for Java's own
 * @param passwordFile is read for each connection, in place of {@code password}
 */
public record BrokerAddress(
    String host,
    int port,
    boolean tls,
    @Nullable Path ca,
    @Nullable String user,
    @Nullable String password,
    @Nullable Path passwordFile) {

  @Override
  public String toString() {
    return host + ":" + port;
  }
}
