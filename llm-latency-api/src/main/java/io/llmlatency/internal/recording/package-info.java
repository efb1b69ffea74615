/**
 * Follows calls from their start to their evidence.
 *
 * <p>A {@code WrappedCall} or an {@code Exchange} reports to an {@code Attempt}. The evidence of
 * the last attempt ends a {@code LiveCall}, which hands it to the {@code Pipeline}. No lock is held
 * while a listener or the user's code runs.
 */
@NullMarked
package io.llmlatency.internal.recording;

import org.jspecify.annotations.NullMarked;
