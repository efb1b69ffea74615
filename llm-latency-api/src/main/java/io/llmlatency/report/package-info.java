/** The results of all rules as one value, in text and in JSON. Start at {@link Snapshot}. */
@NullMarked
package io.llmlatency.report;

import org.jspecify.annotations.NullMarked;
