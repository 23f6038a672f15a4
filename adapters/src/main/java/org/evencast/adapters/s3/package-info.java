/** A bucket in S3, or in a store that speaks its protocol. */
@NullMarked
package org.evencast.adapters.s3;

import org.jspecify.annotations.NullMarked;
