package org.evencast.common.net;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AddressBlockTest {
  @ParameterizedTest
  @CsvSource({
    "198.51.100.64/26, 198.51.100.127, true",
    "198.51.100.64/26, 198.51.100.128, false",
    "198.51.100.64/26, 198.51.100.63, false",
    "198.51.100.7, 198.51.100.6, false",
    "2001:db8::/33, 2001:db8:7fff::1, true",
    "2001:db8::/33, 2001:db8:8000::1, false",
    "0.0.0.0/0, 2001:db8::1, false"
  })
  void comparesExactlyThePrefix(String network, String host, boolean allowed) {
    AddressBlock block = AddressBlock.parse(network);

    assertThat(block.contains(Addresses.parseHost(host))).isEqualTo(allowed);
  }
}
