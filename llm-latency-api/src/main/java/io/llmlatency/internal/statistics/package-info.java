/** Quantiles, moments, samples and autocorrelation. */
@NullMarked
package io.llmlatency.internal.statistics;

import org.jspecify.annotations.NullMarked;
