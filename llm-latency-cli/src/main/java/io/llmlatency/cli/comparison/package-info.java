/** Judges whether one set of calls is faster than another, and why. */
@NullMarked
package io.llmlatency.cli.comparison;

import org.jspecify.annotations.NullMarked;
