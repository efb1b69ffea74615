/**
 * Start at {@link io.llmlatency.LlmLatency}, and give it to the adapter of your HTTP client. Most
 * applications need only these types besides:
 *
 * <ul>
 *   <li>To measure: {@link io.llmlatency.call.Turn} for a user's whole request, and {@link
 *       io.llmlatency.CallBuilder} and {@link io.llmlatency.call.TokenReader} for a client that has
 *       no adapter.
 *   <li>To read the results: {@link io.llmlatency.report.Snapshot} and its {@link
 *       io.llmlatency.diagnosis.Diagnosis}; for each call, a {@link
 *       io.llmlatency.call.CallListener} with its {@link io.llmlatency.call.CallRecord}, or the
 *       {@link io.llmlatency.log.CallLog}.
 *   <li>On a busy server: {@link io.llmlatency.floor.ServerMetrics} and {@link
 *       io.llmlatency.floor.Floors}.
 *   <li>To protect a service: {@link io.llmlatency.timeout.Hop} and {@link
 *       io.llmlatency.guard.HttpGuard}.
 * </ul>
 */
@NullMarked
package io.llmlatency;

import org.jspecify.annotations.NullMarked;
