/**
 * What a report adds to the library's snapshot, as plain values. The JSON has their names in snake
 * case. Null stands for absent, and times are in milliseconds.
 */
@NullMarked
package io.llmlatency.cli.report;

import org.jspecify.annotations.NullMarked;
