package org.evencast.client.ledger;

/**
 * The recorded intention to rename a staged file into place.
 *
 * @param stream the {@link StreamLedger#key} of its stream
 */
public record Intent(long stream, long object, long file, String name, String directory) {}
