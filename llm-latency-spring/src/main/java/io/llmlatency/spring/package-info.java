/** Measures the LLM calls of Spring's {@code RestClient} and {@code WebClient}. */
@NullMarked
package io.llmlatency.spring;

import org.jspecify.annotations.NullMarked;
