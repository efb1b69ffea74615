package io.llmlatency.aws;

import io.llmlatency.http.HttpRecorder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.AwsRequest;
import software.amazon.awssdk.awscore.AwsRequestOverrideConfiguration;
import software.amazon.awssdk.core.RequestOverrideConfiguration;
import software.amazon.awssdk.core.SdkRequest;

/** What the caller set on one request. The SDK merges it in later, just before it signs. */
record RequestOverrides(SdkRequest request) {
  @Nullable String header(String name) {
    for (Map.Entry<String, List<String>> header : headers().entrySet()) {
      if (header.getKey().equalsIgnoreCase(name) && !header.getValue().isEmpty()) {
        return header.getValue().get(0);
      }
    }
    return null;
  }

  SdkRequest withoutControlHeaders() {
    List<String> names = HttpRecorder.headersToStrip(this::header);
    if (names.isEmpty() || !(request instanceof AwsRequest aws)) {
      return request;
    }
    Map<String, List<String>> kept = new LinkedHashMap<>(headers());
    kept.keySet().removeIf(name -> names.stream().anyMatch(name::equalsIgnoreCase));
    AwsRequestOverrideConfiguration stripped =
        aws.overrideConfiguration().orElseThrow().toBuilder().headers(kept).build();
    return aws.toBuilder().overrideConfiguration(stripped).build();
  }

  Optional<Duration> callTimeout() {
    return request.overrideConfiguration().flatMap(RequestOverrideConfiguration::apiCallTimeout);
  }

  Optional<Duration> attemptTimeout() {
    return request
        .overrideConfiguration()
        .flatMap(RequestOverrideConfiguration::apiCallAttemptTimeout);
  }

  private Map<String, List<String>> headers() {
    return request
        .overrideConfiguration()
        .map(RequestOverrideConfiguration::headers)
        .orElse(Map.of());
  }
}
