package io.llmlatency.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A file that is replaced whole or not at all, so that a failed command loses nothing. */
public final class OutputFile implements AutoCloseable {
  private final Path name;
  private final Path target;
  private final @Nullable Path temporary;
  private final OutputStream out;

  private OutputFile(Path name) throws IOException {
    this.name = name;
    this.target = Files.isRegularFile(name) ? name.toRealPath() : name;
    boolean isStream = Files.exists(target) && (!Files.isRegularFile(target) || isDescriptor(name));
    this.temporary = isStream ? null : target.resolveSibling("." + UUID.randomUUID() + ".part");
    this.out =
        new BufferedOutputStream(
            temporary == null
                ? Files.newOutputStream(name, StandardOpenOption.APPEND)
                : Files.newOutputStream(temporary),
            1 << 16);
    if (temporary != null) {
      temporary.toFile().deleteOnExit();
    }
  }

  /** Opens a temporary file beside the target. A pipe or a device is written directly. */
  public static OutputFile open(Path file) {
    requireWritable(file);
    try {
      return new OutputFile(file);
    } catch (IOException e) {
      throw UserError.cannot("write", file, e);
    }
  }

  public static void replace(Path file, String text) {
    try (OutputFile out = open(file)) {
      out.write(text.getBytes(UTF_8));
      out.commit();
    }
  }

  /** Refuses outputs that would replace an input or one another, under whatever name. */
  public static void requireDistinct(List<Path> inputs, List<Path> outputs) {
    if (Collections.frequency(inputs, LogFiles.STANDARD_STREAM) > 1) {
      throw new UserError("standard input (-) can be read only once");
    }
    List<Path> taken = new ArrayList<>(inputs);
    taken.remove(LogFiles.STANDARD_STREAM);
    for (Path output : outputs) {
      for (Path other : taken) {
        if (isSameFile(output, other)) {
          String role = inputs.contains(other) ? "an input" : "another output";
          throw new UserError(output + " is also " + role + ", which writing it would destroy");
        }
      }
      taken.add(output);
    }
  }

  /** Refuses a file that could not be written, without touching it. */
  public static void requireWritable(Path file) {
    Path folder = Objects.requireNonNullElse(file.toAbsolutePath().getParent(), file);
    if (Files.isDirectory(file)) {
      throw new UserError("cannot write " + file + ": it is a directory");
    } else if (!Files.exists(file) && !Files.isDirectory(folder)) {
      throw new UserError("cannot write " + file + ": no such directory");
    } else if (!Files.isWritable(Files.exists(file) ? file : folder)) {
      throw new UserError("cannot write " + file + ": permission denied");
    }
  }

  public void write(byte[] bytes) {
    try {
      out.write(bytes);
    } catch (IOException e) {
      throw UserError.cannot("write", name, e);
    }
  }

  /** Replaces the target with what was written. */
  public void commit() {
    try {
      out.close();
      if (temporary != null) {
        keepPermissions(temporary);
        Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
      }
    } catch (IOException e) {
      throw UserError.cannot("write", name, e);
    }
  }

  /** Deletes the temporary file, unless it was committed. */
  @Override
  public void close() {
    try (out) {
      if (temporary != null) {
        Files.deleteIfExists(temporary);
      }
    } catch (IOException e) {
      throw UserError.cannot("write", name, e);
    }
  }

  private void keepPermissions(Path replacement) throws IOException {
    var view = Files.getFileAttributeView(target, PosixFileAttributeView.class);
    if (view != null && Files.exists(target)) {
      Files.setPosixFilePermissions(replacement, view.readAttributes().permissions());
    }
  }

  /** A redirected {@code /dev/stdout} is a regular file, but one that the shell holds open. */
  private static boolean isDescriptor(Path file) {
    return file.startsWith("/dev/stdout")
        || file.startsWith("/dev/stderr")
        || file.startsWith("/dev/fd");
  }

  private static boolean isSameFile(Path a, Path b) {
    try {
      return Files.isSameFile(a, b) && (Files.isRegularFile(a) || !Files.exists(a));
    } catch (IOException missing) {
      return a.toAbsolutePath().normalize().equals(b.toAbsolutePath().normalize());
    }
  }
}
