package io.llmlatency.examples.backends;

import com.google.protobuf.InvalidProtocolBufferException;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.metrics.v1.Exemplar;
import io.opentelemetry.proto.metrics.v1.HistogramDataPoint;
import io.opentelemetry.proto.metrics.v1.Metric;
import io.opentelemetry.proto.metrics.v1.NumberDataPoint;
import io.opentelemetry.proto.metrics.v1.ResourceMetrics;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import okhttp3.mockwebserver.Dispatcher;
import okhttp3.mockwebserver.MockResponse;
import okhttp3.mockwebserver.MockWebServer;
import okhttp3.mockwebserver.RecordedRequest;

/**
 * Stands in for Prometheus's OTLP receiver, which Debian's build lacks. It keeps what real
 * exporters send, and writes that to Prometheus later, under the names that the receiver would
 * give.
 */
final class OtlpReceiver implements AutoCloseable {
  private final MockWebServer server = new MockWebServer();
  private final List<Export> exports = new CopyOnWriteArrayList<>();

  private record Export(Instant time, ResourceMetrics metrics) {}

  /**
   * How the exports are written.
   *
   * @param every 1 for all of an instance's exports, 4 for every fourth
   * @param suffixes whether names get their unit and {@code _total}, which by default Mimir's do
   *     not
   * @param time gives the time at which an export is stored
   */
  record Route(int every, boolean suffixes, UnaryOperator<Instant> time) {}

  OtlpReceiver(int port) throws IOException {
    server.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            if (!"/v1/metrics".equals(request.getPath())) {
              return new MockResponse();
            }
            try {
              ExportMetricsServiceRequest.parseFrom(request.getBody().readByteArray())
                  .getResourceMetricsList()
                  .forEach(metrics -> exports.add(new Export(Instant.now(), metrics)));
              return new MockResponse();
            } catch (InvalidProtocolBufferException e) {
              return new MockResponse().setResponseCode(400);
            }
          }
        });
    server.start(InetAddress.getAllByName("127.0.0.1")[0], port);
  }

  void write(String prometheus, Route route) throws IOException {
    Map<Map<String, String>, Integer> seen = new HashMap<>();
    for (Export export : exports) {
      Map<String, String> resource = labels(export.metrics().getResource().getAttributesList());
      Map<String, String> target =
          Map.of(
              "job", resource.get("service_name"),
              "instance", resource.getOrDefault("service_instance_id", ""));
      if ((seen.merge(target, 1, Integer::sum) - 1) % route.every() != 0) {
        continue;
      }
      RemoteWrite request = new RemoteWrite();
      for (var scope : export.metrics().getScopeMetricsList()) {
        for (Metric metric : scope.getMetricsList()) {
          if (metric.getName().matches("(llm\\.latency|gen_ai)\\..*")) {
            new Translation(request, route, target, metric, export.time()).write();
          }
        }
      }
      request.send(prometheus);
    }
  }

  @Override
  public void close() throws IOException {
    server.shutdown();
  }

  private static Map<String, String> labels(List<KeyValue> attributes) {
    Map<String, String> labels = new HashMap<>();
    for (KeyValue attribute : attributes) {
      AnyValue value = attribute.getValue();
      labels.put(
          attribute.getKey().replaceAll("\\W", "_"),
          value.hasIntValue() ? Long.toString(value.getIntValue()) : value.getStringValue());
    }
    return labels;
  }

  private record Translation(
      RemoteWrite request, Route route, Map<String, String> target, Metric metric, Instant time) {

    void write() throws IOException {
      for (NumberDataPoint point : metric.getGauge().getDataPointsList()) {
        writeNumber("", point);
      }
      for (NumberDataPoint point : metric.getSum().getDataPointsList()) {
        writeNumber(route.suffixes() ? "_total" : "", point);
      }
      for (HistogramDataPoint point : metric.getHistogram().getDataPointsList()) {
        writeBuckets(point);
      }
      for (var point : metric.getExponentialHistogram().getDataPointsList()) {
        Map<String, String> series = series("", point.getAttributesList());
        request.histogram(series, millis(time), point);
        for (Exemplar exemplar : point.getExemplarsList()) {
          writeExemplar(series, exemplar);
        }
      }
    }

    private void writeNumber(String suffix, NumberDataPoint point) throws IOException {
      double value = point.hasAsInt() ? (double) point.getAsInt() : point.getAsDouble();
      request.sample(series(suffix, point.getAttributesList()), millis(time), value);
    }

    private void writeBuckets(HistogramDataPoint point) throws IOException {
      List<KeyValue> attributes = point.getAttributesList();
      request.sample(series("_sum", attributes), millis(time), point.getSum());
      request.sample(series("_count", attributes), millis(time), (double) point.getCount());
      long count = 0;
      double lower = Double.NEGATIVE_INFINITY;
      for (int i = 0; i < point.getBucketCountsCount(); i++) {
        boolean last = i == point.getExplicitBoundsCount();
        double upper = last ? Double.POSITIVE_INFINITY : point.getExplicitBounds(i);
        Map<String, String> series = series("_bucket", attributes);
        series.put(
            "le", last ? "+Inf" : BigDecimal.valueOf(upper).stripTrailingZeros().toPlainString());
        count += point.getBucketCounts(i);
        request.sample(series, millis(time), (double) count);
        for (Exemplar exemplar : point.getExemplarsList()) {
          if (exemplar.getAsDouble() > lower && exemplar.getAsDouble() <= upper) {
            writeExemplar(series, exemplar);
          }
        }
        lower = upper;
      }
    }

    private void writeExemplar(Map<String, String> series, Exemplar exemplar) throws IOException {
      request.exemplar(
          series, millis(Instant.EPOCH.plusNanos(exemplar.getTimeUnixNano())), exemplar);
    }

    private Map<String, String> series(String suffix, List<KeyValue> attributes) {
      String unit = metric.getUnit().replaceAll("\\{.*}", "").replaceAll("^s$", "seconds");
      String name = metric.getName().replace('.', '_');
      Map<String, String> series = labels(attributes);
      series.putAll(target);
      series.put(
          "__name__", name + (route.suffixes() && !unit.isEmpty() ? "_" + unit : "") + suffix);
      series.values().removeIf(String::isEmpty);
      return series;
    }

    private long millis(Instant real) {
      return route.time().apply(real).toEpochMilli();
    }
  }
}
