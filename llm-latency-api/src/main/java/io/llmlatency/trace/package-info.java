/** The figures of turns, and the traces that are worth opening. */
@NullMarked
package io.llmlatency.trace;

import org.jspecify.annotations.NullMarked;
