/** Records LLM calls in a Micrometer registry. */
@NullMarked
package io.llmlatency.micrometer;

import org.jspecify.annotations.NullMarked;
