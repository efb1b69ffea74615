/** Adds support for another LLM API: implement {@link io.llmlatency.wire.WireFormat}. */
@NullMarked
package io.llmlatency.wire;

import org.jspecify.annotations.NullMarked;
