/** Formats figures and tables. Programs need it only to write a report of their own. */
@NullMarked
package io.llmlatency.text;

import org.jspecify.annotations.NullMarked;
