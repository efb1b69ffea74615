/** Formats figures and tables, for reports and messages. */
@NullMarked
package io.llmlatency.text;

import org.jspecify.annotations.NullMarked;
