package org.evencast.client.catchup;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceAddressTest {
  @ParameterizedTest
  @CsvSource({
    ":8472,                           198.51.100.10, false, http://198.51.100.10:8472",
    ":8472,                           2001:db8::1,   false, http://[2001:db8:0:0:0:0:0:1]:8472",
    "http://198.51.100.10/cache/,     198.51.100.10, false, http://198.51.100.10/cache/",
    "https://[2001:db8::1]:8472,      2001:db8::1,   false, https://[2001:db8::1]:8472",
    "http://cache.example.org,        198.51.100.10, true,  http://cache.example.org",
    "http://cache.example.org,        198.51.100.10, false,",
    "http://203.0.113.5:8472,         198.51.100.10, false,",
    "http://198.51.100.10@203.0.113.5,198.51.100.10, false,",
    "http://198.51.100.10/?,          198.51.100.10, false,",
    "file:///srv,                     198.51.100.10, true,",
    ":99999,                          198.51.100.10, false,",
    "not a url,                       198.51.100.10, true,"
  })
  void anUnsignedUrlMustLeadBackToItsSender(
      String announced, String sender, boolean signed, URI used) {
    assertThat(
            ServiceAddress.of(
                announced, NetUtil.createInetAddressFromIpAddressString(sender), signed))
        .isEqualTo(used);
  }
}
