package org.evencast.common.keys;

import java.util.Locale;

/** The two kinds of key pair. */
public enum KeyType {
  /** Signs what a server says. */
  SERVER("Ed25519", "302a300506032b6570032100"),
  /** Unwraps the keys of restricted channels. */
  STATION("X25519", "302a300506032b656e032100");

  static final int RAW_BYTES = 32;

  final String algorithm;

  /** What precedes the key in its SubjectPublicKeyInfo (RFC 8410), in hexadecimal. */
  final String prefix;

  KeyType(String algorithm, String prefix) {
    this.algorithm = algorithm;
    this.prefix = prefix;
  }

  String owner() {
    return name().toLowerCase(Locale.ROOT);
  }
}
