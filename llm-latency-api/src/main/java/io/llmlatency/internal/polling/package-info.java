/** Reads the metrics of the servers that the user named, and gives each call the load it met. */
@NullMarked
package io.llmlatency.internal.polling;

import org.jspecify.annotations.NullMarked;
