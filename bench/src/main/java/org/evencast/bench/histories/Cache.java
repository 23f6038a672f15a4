package org.evencast.bench.histories;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.World;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpReply;

/** An HTTP cache in front of the catch-up service. While it lies, it spoils many of its answers. */
final class Cache {
  private final World world;
  private final Dice dice;
  private final Machine machine;
  private final Centre server;
  private final boolean signed;
  private final Map<HttpCall, HttpReply> kept = new HashMap<>();
  private long liesUntilNs;

  Cache(World world, Dice dice, Machine machine, Centre server, boolean signed) {
    this.world = world;
    this.dice = dice;
    this.machine = machine;
    this.signed = signed;
    this.server = server;
    world.web.serve(machine, Centre.CATCH_UP_PORT, this::answer);
  }

  void lieUntil(long untilNs) {
    liesUntilNs = untilNs;
  }

  private HttpReply answer(HttpCall call) {
    HttpReply truth = fetch(call);
    if (world.events.now() >= liesUntilNs) {
      return truth;
    }
    HttpCall all = new HttpCall(call.target(), Map.of());
    HttpReply whole = truth.status() == 206 ? fetch(all) : truth;
    if (whole.length() > truth.length() && dice.chance(0.5)) {
      // All of it, with a change outside the range, where the station has the bytes already.
      long outside = dice.random().nextLong(whole.length() - truth.length());
      return withBody(
          whole,
          flipped(whole.body(), outside < truth.start() ? outside : outside + truth.length()));
    }
    if (dice.chance(0.66)) {
      return truth;
    }
    // Without trust a station must believe a description, whoever has made it.
    boolean mayAlter = signed || call.target().matches(".*/objects/\\d+");
    return switch (dice.between(0, mayAlter ? 4 : 2)) {
      case 0 -> HttpReply.error(dice.oneOf(List.of(403, 404, 410, 500, 503)), "A lie.");
      case 1 -> fetch(all);
      case 2 -> truth.part(truth.status(), truth.start(), truth.length() / 2);
      case 3 -> withBody(truth, flipped(truth.body(), truth.start() + truth.length() / 2));
      default ->
          withBody(truth, (offset, buffer, length) -> Arrays.fill(buffer, 0, length, (byte) 0));
    };
  }

  private HttpReply fetch(HttpCall call) {
    HttpReply known = kept.get(call);
    if (known != null) {
      return known;
    }
    try {
      InetSocketAddress origin =
          new InetSocketAddress(server.anyNode().machine.address, Centre.CATCH_UP_PORT);
      HttpReply reply = world.web.get(machine, origin, call);
      byte[] body = new byte[(int) reply.length()];
      reply.body().read(reply.start(), body, body.length);
      HttpReply copy =
          withBody(
              reply,
              (offset, buffer, length) ->
                  System.arraycopy(body, (int) (offset - reply.start()), buffer, 0, length));
      if (HttpReply.IMMUTABLE.equals(reply.headers().get("Cache-Control"))) {
        kept.put(call, copy);
      }
      return copy;
    } catch (IOException e) {
      return HttpReply.error(502, "The server does not answer.");
    }
  }

  private static HttpReply.Body flipped(HttpReply.Body body, long at) {
    return (offset, buffer, length) -> {
      body.read(offset, buffer, length);
      if (offset <= at && at < offset + length) {
        buffer[(int) (at - offset)] ^= 1;
      }
    };
  }

  private static HttpReply withBody(HttpReply reply, HttpReply.Body body) {
    return new HttpReply(reply.status(), reply.headers(), body, reply.start(), reply.length());
  }
}
