package io.llmlatency.internal.floor;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;
import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNullElse;

import io.llmlatency.floor.Basis;
import io.llmlatency.floor.Floor;
import io.llmlatency.floor.FloorKey;
import io.llmlatency.floor.Floors;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/**
 * A floor file that instances share. Trouble with it is a warning, and a file that cannot be read
 * is never replaced.
 */
public final class FloorCache {
  private static final System.Logger LOG = System.getLogger("io.llmlatency");
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(5);

  /** Endpoints come and go, and the file must stay small enough to load. */
  private static final int MAX_FLOORS = 2_048;

  private FloorCache() {}

  /** Returns the floors that the file holds, or none. */
  public static Map<FloorKey, Floor> load(Path file) {
    Map<FloorKey, Floor> floors = Map.of();
    try {
      floors = read(file);
      writable(file);
    } catch (IOException e) {
      warn(file, "is left as it is, and nothing is saved until it is repaired or deleted", e);
    }
    return floors;
  }

  /** Merges floors into what the file holds now. Other processes wait their turn. */
  public static synchronized void save(Path file, Map<FloorKey, Floor> learned) {
    if (learned.isEmpty()) {
      return;
    }
    try {
      // Not the file itself, since replacing that would drop the lock.
      Path lockFile = Path.of(writable(file) + ".lock");
      try (FileChannel lock = FileChannel.open(lockFile, CREATE, WRITE)) {
        acquire(lock);
        Map<FloorKey, Floor> floors = new HashMap<>(read(file));
        learned.forEach((key, floor) -> floors.merge(key, floor, FloorCache::betterFounded));
        floors.entrySet().stream()
            .sorted(Map.Entry.comparingByValue(comparing(FloorCache::confirmed).reversed()))
            .skip(MAX_FLOORS)
            .map(Map.Entry::getKey)
            .toList()
            .forEach(floors::remove);
        new Floors(floors).save(file);
      }
    } catch (IOException | OverlappingFileLockException e) {
      warn(file, "was not saved", e);
    }
  }

  /** The order of saving does not matter, so an instance that stops last has no advantage. */
  private static Floor betterFounded(Floor one, Floor other) {
    boolean inOrder = !confirmed(one).isAfter(confirmed(other));
    Floor earlier = inOrder ? one : other;
    Floor later = inOrder ? other : one;
    boolean fell =
        usualCall(later, earlier) < Math.exp(-FloorChange.SAME) * usualCall(earlier, later);
    if (fell || showsChange(earlier, later)) {
      return later;
    } else if (earlier.basis() != later.basis()) {
      return earlier.basis().compareTo(later.basis()) > 0 ? earlier : later;
    }
    return usualCall(earlier, later) < usualCall(later, earlier) ? earlier : later;
  }

  /** The evidence on which a floor may rise. */
  private static boolean showsChange(Floor earlier, Floor later) {
    boolean bothNamed = earlier.responseModel().isPresent() && later.responseModel().isPresent();
    return (bothNamed && !earlier.responseModel().equals(later.responseModel()))
        || Judge.hasLapsed(earlier, confirmed(later), /* hosted= */ false)
        || (later.basis() == Basis.SERVER_IDLE && confirmed(later).isAfter(confirmed(earlier)));
  }

  /** The time of a call that both floors hold for. A pace that is not known is not a fast one. */
  private static double usualCall(Floor floor, Floor other) {
    long prompt = Math.min(1_000, Math.min(floor.maxTokens(), other.maxTokens()));
    return floor.prefillMillis(prompt, 0)
        + (other.pace().isPresent() ? floor.decodeMillis(prompt, 100) : 0);
  }

  private static Instant confirmed(Floor floor) {
    return floor.confirmedAt().orElse(Instant.EPOCH);
  }

  private static Map<FloorKey, Floor> read(Path file) throws IOException {
    return Files.exists(file) ? Floors.load(file).byKey() : Map.of();
  }

  /** Returns the real path, and makes its directory. A rename would replace a read-only file. */
  private static Path writable(Path file) throws IOException {
    boolean exists = Files.exists(file);
    Path real = exists ? file.toRealPath() : file.toAbsolutePath();
    Path directory = requireNonNullElse(real.getParent(), real);
    if (!Files.isDirectory(directory)) {
      Files.createDirectories(directory);
    }
    if (!Files.isWritable(directory) || (exists && isReadOnly(real))) {
      throw new IOException("it or its directory is not writable");
    }
    return real;
  }

  /** Containers often run as root, for whom every file is writable. */
  private static boolean isReadOnly(Path file) throws IOException {
    PosixFileAttributeView posix = Files.getFileAttributeView(file, PosixFileAttributeView.class);
    return !Files.isWritable(file)
        || (posix != null && !posix.readAttributes().permissions().contains(OWNER_WRITE));
  }

  /** A process that hangs with the lock must not hold up another's shutdown. */
  private static void acquire(FileChannel lock) throws IOException {
    long start = System.nanoTime();
    while (lock.tryLock() == null) {
      if (System.nanoTime() - start > LONGEST_WAIT.toNanos()) {
        throw new IOException("another process holds its lock");
      }
      LockSupport.parkNanos(10_000_000);
    }
  }

  private static void warn(Path file, String outcome, Exception cause) {
    LOG.log(System.Logger.Level.WARNING, "The floor cache " + file + " " + outcome + ": " + cause);
  }
}
