package org.evencast.common.keys;

import org.evencast.wire.Norm;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;

/** A secret with the id by which packets name it: a channel's key, or a station's for NACKs. */
public record SharedKey(long id, Secret secret) {
  /** Its id is random too, so that it needs no counter which could be lost. */
  public static SharedKey random() {
    long id = Norm.get(Secret.randomBytes(Identity.ID_BYTES), 0, Identity.ID_BYTES);
    return new SharedKey(id, new Secret(Secret.randomBytes(Secret.BYTES)));
  }

  /** Writes the key in the clear, for a file that only its owner can read. */
  public WireWriter store(WireWriter writer) {
    return writer.fixed(id, Identity.ID_BYTES).raw(secret.bytes());
  }

  public static SharedKey restore(WireReader reader) throws WireException {
    return new SharedKey(reader.fixed(Identity.ID_BYTES), new Secret(reader.raw(Secret.BYTES)));
  }
}
