package io.llmlatency.floor;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * An immutable set of floors, which can be kept in a file from one run to the next.
 *
 * <pre>{@code
 * latency.floors().save(file);                             // at shutdown
 * LlmLatency.builder().floors(Floors.load(file)).build();  // at start-up
 * }</pre>
 *
 * <p>Instances that share a file use {@code LlmLatency.Builder.floorCache} instead, which merges.
 *
 * @param byKey the floors
 */
public record Floors(Map<FloorKey, Floor> byKey) {

  /** Copies the map. */
  public Floors {
    byKey = Map.copyOf(byKey);
  }

  /**
   * Reads a file that {@link #save} wrote, or one like it.
   *
   * @throws IOException if it is missing or invalid, with the file, the line and the cause
   */
  public static Floors load(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new IOException(file + ": a directory, not a floor file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      return load(in, file.toString());
    }
  }

  /**
   * Reads the same from a stream, such as a resource on the class path, and leaves it open.
   *
   * @throws IOException if it is invalid, with {@code name}, the line and the cause
   */
  public static Floors load(InputStream in, String name) throws IOException {
    return new Floors(FloorFileReader.read(in, name));
  }

  /** Replaces a JSON file in one step, so that a reader never sees half of it. */
  public void save(Path file) throws IOException {
    FloorFileWriter.write(byKey, file);
  }

  /** Returns one floor. */
  public Optional<Floor> find(FloorKey key) {
    return Optional.ofNullable(byKey.get(key));
  }
}
