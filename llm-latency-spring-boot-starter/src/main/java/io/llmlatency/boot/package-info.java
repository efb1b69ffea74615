/** Measures a Spring Boot application's LLM calls, with no change to its code. */
@NullMarked
package io.llmlatency.boot;

import org.jspecify.annotations.NullMarked;
