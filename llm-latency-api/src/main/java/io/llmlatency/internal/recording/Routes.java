package io.llmlatency.internal.recording;

import io.llmlatency.call.TurnPart;
import io.llmlatency.http.OutgoingRequest;
import io.llmlatency.internal.BoundedMap;
import io.llmlatency.internal.formats.WireFormats;
import io.llmlatency.wire.WireFormat;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers and paths at which an LLM may answer, and those at which one is known to. */
final class Routes {
  private static final int MAX_ANSWERED = 1_024;

  private final List<WireFormat> declared;
  private final List<WireFormat> formats;
  private final List<Exclusion> exclusions;

  /** A full map starts afresh, since a route that is in use comes back with its next answer. */
  private final BoundedMap<Route, Boolean> answered = new BoundedMap<>(MAX_ANSWERED, any -> true);

  private record Route(Server server, String path) {}

  Routes(List<WireFormat> declared, List<Exclusion> exclusions) {
    this.declared = List.copyOf(declared);
    this.formats = Stream.concat(declared.stream(), WireFormats.builtIn().stream()).toList();
    this.exclusions = List.copyOf(exclusions);
  }

  /** Returns null for a request that is no LLM call, whatever its body. */
  @Nullable RequestReader readerFor(OutgoingRequest http) {
    if (http.method().equals("POST")) {
      String path = http.path();
      for (WireFormat format : formats) {
        if (format.matches(path)) {
          return reader(format, path, Server.at(http.host(), http.port()));
        }
      }
    }
    return null;
  }

  /** Returns the part of a turn that a request to embed or to rerank is, and else null. */
  @Nullable TurnPart retrievalAt(OutgoingRequest http) {
    TurnPart part = http.method().equals("POST") ? RetrievalExchange.partAt(http.path()) : null;
    return part == null || isExcluded(Server.at(http.host(), http.port()), http.path())
        ? null
        : part;
  }

  void modelAnswered(RequestReader reader) {
    answered.getOrCreate(new Route(reader.server(), reader.path()), route -> true);
  }

  private boolean isExcluded(Server server, String path) {
    for (Exclusion exclusion : exclusions) {
      if (exclusion.covers(server, path)) {
        return true;
      }
    }
    return false;
  }

  private @Nullable RequestReader reader(WireFormat format, String path, Server server) {
    if (isExcluded(server, path)) {
      return null;
    }
    boolean known =
        server.provider() != null
            || declared.contains(format)
            || WireFormats.isOnlyForModels(path)
            || answered.asMap().containsKey(new Route(server, path));
    return new RequestReader(format, path, server, known);
  }
}
