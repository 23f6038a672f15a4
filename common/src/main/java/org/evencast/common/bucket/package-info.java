/** An object store such as S3, as a daemon sees it. The adapters module has the client. */
@NullMarked
package org.evencast.common.bucket;

import org.jspecify.annotations.NullMarked;
