/**
 * The library's metrics, independent of any backend: their names, labels, buckets and caps, and
 * what each call and each rule records. An exporter supplies only the instruments.
 */
@NullMarked
package io.llmlatency.internal.metrics;

import org.jspecify.annotations.NullMarked;
