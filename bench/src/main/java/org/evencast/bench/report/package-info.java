/** Prints what benchmarks find: tables, figures beside their targets, and plots. */
@NullMarked
package org.evencast.bench.report;

import org.jspecify.annotations.NullMarked;
