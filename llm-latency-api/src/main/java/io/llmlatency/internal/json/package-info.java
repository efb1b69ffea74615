/** Reads JSON without decoding its text, which is most of it and is never needed. */
@NullMarked
package io.llmlatency.internal.json;

import org.jspecify.annotations.NullMarked;
