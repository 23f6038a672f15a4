/**
 * A network of hosts in Linux namespaces, with no way out, for tests and benchmarks. Needs root.
 */
@NullMarked
package org.evencast.bench.lab;

import org.jspecify.annotations.NullMarked;
