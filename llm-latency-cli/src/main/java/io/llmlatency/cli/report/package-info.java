/**
 * Turns calls into a report, in constant memory and by way of the library's own rules, and shows it
 * as text, as a page and as JSON. The first two share their words and tables. The JSON has the
 * values' names in snake case: null stands for absent, and times are in milliseconds.
 */
@NullMarked
package io.llmlatency.cli.report;

import org.jspecify.annotations.NullMarked;
