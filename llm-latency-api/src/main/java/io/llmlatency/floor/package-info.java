/**
 * Floors: what a call to a model takes with no load. They tell work from load, and split a call's
 * time where the server reports no timings.
 */
@NullMarked
package io.llmlatency.floor;

import org.jspecify.annotations.NullMarked;
