package org.evencast.client.catchup;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Decides whether an announced catch-up service may be contacted. It looks up no name. */
final class ServiceAddress {
  private ServiceAddress() {}

  /**
   * Anyone who can reach a group can announce a URL, so an unsigned one must lead back to where it
   * came from. Otherwise a forged packet could aim every station at a third party.
   *
   * @param announced a base URL, or ":port" for the sender's host
   * @return null if it is malformed or leads elsewhere
   */
  static @Nullable URI of(String announced, InetAddress sender, boolean signed) {
    try {
      if (announced.matches(":\\d{1,5}")) {
        int port = Integer.parseInt(announced.substring(1));
        return usable(new URI("http", null, sender.getHostAddress(), port, null, null, null));
      }
      URI url = usable(new URI(announced));
      boolean same =
          url != null && sender.equals(NetUtil.createInetAddressFromIpAddressString(url.getHost()));
      return signed || same ? url : null;
    } catch (URISyntaxException e) {
      return null;
    }
  }

  private static @Nullable URI usable(URI url) {
    String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
    boolean plain =
        (scheme.equals("http") || scheme.equals("https"))
            && url.getHost() != null
            && url.getPort() <= 0xffff
            && url.getRawUserInfo() == null
            && url.getRawQuery() == null
            && url.getRawFragment() == null;
    return plain ? url : null;
  }
}
