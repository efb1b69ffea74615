/** Aggregates finished calls by key and by time, from many threads, in bounded memory. */
@NullMarked
package io.llmlatency.internal.aggregation;

import org.jspecify.annotations.NullMarked;
