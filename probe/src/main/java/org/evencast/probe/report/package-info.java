/** Shows results as tables, JSON and SVG plots. */
@NullMarked
package org.evencast.probe.report;

import org.jspecify.annotations.NullMarked;
