/**
 * Learns the least that a call takes at a server, and reads each call against that.
 *
 * <p>Work is told from load in one place, {@link Judge}. It asks {@link Sign} whether calls met
 * load, {@link FloorFit} and {@link StepModel} for their floor, and {@link Idleness} whether that
 * holds no load. {@link Estimator} and {@link Reading} only apply its {@link Judgement} to a call.
 */
@NullMarked
package io.llmlatency.internal.floor;

import org.jspecify.annotations.NullMarked;
