/**
 * Learns what a call takes at a server with no load, and reads each call against that.
 *
 * <p>{@link FloorFit} states the method. {@link FloorLearner} chooses the calls to fit, {@link
 * FloorState} decides whether a new fit replaces the floor, and {@link Estimator} splits one call.
 *
 * <p>The percentages after "without this" in a comment are the share of time that is then
 * misattributed, on the traces and simulations that docs/estimates.md describes.
 */
@NullMarked
package io.llmlatency.internal.floor;

import org.jspecify.annotations.NullMarked;
