/**
 * Evencast inside a Java program: a {@link org.evencast.api.Sender} sends what is put in its {@link
 * org.evencast.api.Inbox}, and a {@link org.evencast.api.Receiver} tells its {@link
 * org.evencast.api.Listener} what arrives. Any thread may call any method.
 *
 * <p>Later versions only add to this package. Every other package of Evencast is internal, and may
 * change in any release.
 */
@NullMarked
package org.evencast.api;

import org.jspecify.annotations.NullMarked;
