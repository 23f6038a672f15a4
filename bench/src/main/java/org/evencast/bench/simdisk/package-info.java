/**
 * A disk in memory, behind the JDK's {@link java.nio.file.FileSystem}. It keeps what was flushed
 * apart from what was only written, so that its power can be cut. Jimfs has neither that, nor
 * mounts, nor a clock that can be set.
 */
package org.evencast.bench.simdisk;
