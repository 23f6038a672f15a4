package org.evencast.server.settings;

import java.net.InetSocketAddress;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;

/**
 * The service that offers retained files over HTTP.
 *
 * @param url what stations are told to use; null for the listening address
 */
public record CatchUpConfig(
    InetSocketAddress address, @Nullable String url, Rate rate, int connections) {}
