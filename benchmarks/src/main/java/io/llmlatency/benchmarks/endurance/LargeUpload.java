package io.llmlatency.benchmarks.endurance;

import static io.llmlatency.benchmarks.endurance.Endurance.check;
import static io.llmlatency.benchmarks.endurance.Endurance.checkFlat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.llmlatency.LlmLatency;
import io.llmlatency.benchmarks.Api;
import io.llmlatency.benchmarks.Heap;
import io.llmlatency.benchmarks.MemoryServer;
import io.llmlatency.benchmarks.SimulatedTime;
import io.llmlatency.call.CallRecord;
import io.llmlatency.call.CallRequest;
import io.llmlatency.okhttp.OkHttpLatency;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okio.BufferedSink;

/** Very large requests through OkHttp, which name their model only at the end. */
final class LargeUpload {
  private static final String START = "{\"messages\":[{\"role\":\"user\",\"content\":\"";
  private static final String END = "\"}],\"stream\":true,\"model\":\"last\"}";

  private LargeUpload() {}

  static String run(long bytes) throws IOException {
    String text = "x".repeat(4_000);
    return (bytes >> 20)
        + " MB as one string, "
        + send(new Body(text, bytes))
        + "; as many messages, "
        + send(new Body(text + "\"},{\"role\":\"user\",\"content\":\"", bytes));
  }

  /** Returns how the heap went while the body was written. */
  private static String send(Body body) throws IOException {
    SimulatedTime time = new SimulatedTime();
    List<String> answer = Api.OPENAI.answer(2);
    List<CallRecord> calls = new ArrayList<>();
    Request request =
        new Request.Builder().url(MemoryServer.url(Api.OPENAI.path())).post(body).build();
    try (LlmLatency latency =
        new Ledger().withEveryListener().listener(calls::add).clock(time, time).build()) {
      OkHttpClient client =
          OkHttpLatency.create(latency).instrument(MemoryServer.streaming(answer, time).client());
      try (Response response = client.newCall(request).execute()) {
        String received = requireNonNull(response.body()).string();
        check(received.equals(String.join("", answer)), "the answer was changed");
      }
      check(latency.faultCount() == 0, "a listener or a reader threw");
    }
    check(calls.size() == 1, calls.size() + " calls were recorded");
    CallRequest seen = calls.get(0).request();
    check(seen.model().equals(Optional.of("last")), "the model was missed");
    check(seen.bytes().equals(Optional.of(body.contentLength())), "the size was miscounted");
    return checkFlat(body.heapAtStart, body.heapAtEnd);
  }

  /** A body that is made as it is written. */
  private static final class Body extends RequestBody {
    private final byte[] piece;
    private final long pieces;
    private long heapAtStart;
    private long heapAtEnd;

    Body(String piece, long bytes) {
      this.piece = piece.getBytes(UTF_8);
      this.pieces = bytes / this.piece.length;
    }

    @Override
    public MediaType contentType() {
      return MediaType.get("application/json");
    }

    @Override
    public long contentLength() {
      return START.length() + pieces * piece.length + END.length();
    }

    @Override
    public void writeTo(BufferedSink sink) throws IOException {
      heapAtStart = Heap.retained();
      sink.writeUtf8(START);
      for (long i = 0; i < pieces; i++) {
        sink.write(piece);
      }
      heapAtEnd = Heap.retained();
      sink.writeUtf8(END);
    }
  }
}
