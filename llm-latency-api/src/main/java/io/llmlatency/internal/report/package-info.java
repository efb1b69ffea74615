/** Writes a snapshot as text and as JSON. */
@NullMarked
package io.llmlatency.internal.report;

import org.jspecify.annotations.NullMarked;
