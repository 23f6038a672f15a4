/**
 * Decides who may read a restricted channel and who may send NACKs, and keeps the channel's keys.
 */
@NullMarked
package org.evencast.server.access;

import org.jspecify.annotations.NullMarked;
