/** What calls show together with the others of their trace: turns, and traces worth opening. */
@NullMarked
package io.llmlatency.trace;

import org.jspecify.annotations.NullMarked;
