/** Sends a plan's requests through the OkHttp adapter, to a real server or a simulated one. */
@NullMarked
package io.llmlatency.cli.load;

import org.jspecify.annotations.NullMarked;
