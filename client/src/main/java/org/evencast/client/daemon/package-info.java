/**
 * Runs a station: joins groups, drives the core from the packet loop and ties it to staging and the
 * ledger.
 */
@NullMarked
package org.evencast.client.daemon;

import org.jspecify.annotations.NullMarked;
