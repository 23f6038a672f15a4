/** The report on what each station has got, from a server's receipts or a station's own totals. */
@NullMarked
package org.evencast.cli.report;

import org.jspecify.annotations.NullMarked;
