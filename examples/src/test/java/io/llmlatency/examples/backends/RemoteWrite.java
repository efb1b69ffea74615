package io.llmlatency.examples.backends;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import io.opentelemetry.proto.metrics.v1.Exemplar;
import io.opentelemetry.proto.metrics.v1.ExponentialHistogramDataPoint;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;

/**
 * One request in Prometheus's remote-write format 1.0. The numbers are its {@code types.proto}'s.
 */
final class RemoteWrite {
  private static final OkHttpClient CLIENT = new OkHttpClient();
  private static final int FINEST_SCHEMA = 8;

  private final ByteArrayOutputStream request = new ByteArrayOutputStream();

  private interface Fields {
    void write(CodedOutputStream out) throws IOException;
  }

  void sample(Map<String, String> labels, long millis, double value) throws IOException {
    series(
        labels,
        2,
        out -> {
          out.writeDouble(1, value);
          out.writeInt64(2, millis);
        });
  }

  void exemplar(Map<String, String> labels, long millis, Exemplar exemplar) throws IOException {
    String trace = HexFormat.of().formatHex(exemplar.getTraceId().toByteArray());
    series(
        labels,
        3,
        out -> {
          out.writeBytes(1, label("trace_id", trace));
          out.writeDouble(2, exemplar.getAsDouble());
          out.writeInt64(3, millis);
        });
  }

  void histogram(Map<String, String> labels, long millis, ExponentialHistogramDataPoint point)
      throws IOException {
    int coarser = Math.max(0, point.getScale() - FINEST_SCHEMA);
    TreeMap<Integer, Long> counts = new TreeMap<>();
    for (int i = 0; i < point.getPositive().getBucketCountsCount(); i++) {
      // OpenTelemetry numbers a bucket by its lower bound, and Prometheus by its upper.
      int index = ((point.getPositive().getOffset() + i) >> coarser) + 1;
      counts.merge(index, point.getPositive().getBucketCounts(i), Long::sum);
    }
    series(
        labels,
        4,
        out -> {
          out.writeUInt64(1, point.getCount());
          out.writeDouble(3, point.getSum());
          out.writeSInt32(4, point.getScale() - coarser);
          out.writeDouble(5, 1e-128);
          out.writeUInt64(6, point.getZeroCount());
          if (!counts.isEmpty()) {
            out.writeBytes(
                11,
                message(
                    span -> {
                      span.writeSInt32(1, counts.firstKey());
                      span.writeUInt32(2, counts.size());
                    }));
          }
          long before = 0;
          for (long count : counts.values()) {
            out.writeSInt64(12, count - before);
            before = count;
          }
          out.writeInt64(15, millis);
        });
  }

  void send(String prometheus) throws IOException {
    if (request.size() == 0) {
      return;
    }
    // Snappy allows the whole to be one literal, whose length takes four bytes.
    ByteString body =
        message(
            out -> {
              out.writeUInt32NoTag(request.size());
              out.writeRawByte((byte) 0xfc);
              out.writeFixed32NoTag(request.size() - 1);
              out.writeRawBytes(request.toByteArray());
            });
    Request post =
        new Request.Builder()
            .url(prometheus + "/api/v1/write")
            .post(RequestBody.create(body.toByteArray(), MediaType.get("application/x-protobuf")))
            .build();
    try (Response response = CLIENT.newCall(post).execute()) {
      assertThat(response.code()).as(response.body().string()).isEqualTo(204);
    }
  }

  private void series(Map<String, String> labels, int field, Fields value) throws IOException {
    ByteString series =
        message(
            out -> {
              for (Map.Entry<String, String> label : new TreeMap<>(labels).entrySet()) {
                out.writeBytes(1, label(label.getKey(), label.getValue()));
              }
              out.writeBytes(field, message(value));
            });
    message(out -> out.writeBytes(1, series)).writeTo(request);
  }

  private static ByteString label(String name, String value) throws IOException {
    return message(
        out -> {
          out.writeString(1, name);
          out.writeString(2, value);
        });
  }

  private static ByteString message(Fields fields) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, 256);
    fields.write(out);
    out.flush();
    return bytes.toByteString();
  }
}
