/** Formats figures and tables. Programs need it only to write a report of their own. */
@NullMarked
package io.llmlatency.internal.text;

import org.jspecify.annotations.NullMarked;
