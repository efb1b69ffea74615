/**
 * Forecasts a log's calls at another rate. {@link Stretches} keeps the calls, {@link Traffic} says
 * how they overlapped, and {@link Replica} fits a {@link Simulation} to their {@link Paces} and
 * checks it. A {@link Projection} runs it at one rate, and {@link Forecaster} answers a report's
 * questions with those.
 */
@NullMarked
package io.llmlatency.cli.forecast;

import org.jspecify.annotations.NullMarked;
