/** Reads and writes the files that the user names, and words the errors that the user can fix. */
@NullMarked
package io.llmlatency.cli.io;

import org.jspecify.annotations.NullMarked;
