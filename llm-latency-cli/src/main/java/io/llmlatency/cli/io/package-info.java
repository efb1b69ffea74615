/** What the commands share: files that the user names, and the errors that the user can fix. */
@NullMarked
package io.llmlatency.cli.io;

import org.jspecify.annotations.NullMarked;
