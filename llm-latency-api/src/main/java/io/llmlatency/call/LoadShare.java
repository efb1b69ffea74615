package io.llmlatency.call;

/**
 * How much of some calls' time was load and how much was work, by their floors. These are
 * estimates. The rest of the time was spent outside the server.
 *
 * @param load what only capacity or a fallback would save: queue and slowdown
 * @param slowdown the part of that which is known to be slower prefill and decode
 * @param work what an idle server would have taken too
 */
public record LoadShare(double load, double slowdown, double work) {}
