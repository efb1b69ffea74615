package io.llmlatency.aws;

import io.llmlatency.http.HttpRecorder;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.UUID;
import org.reactivestreams.Publisher;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttribute;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;

/** Passes the SDK's events to the execution that they belong to. */
final class MeasuringInterceptor implements ExecutionInterceptor {
  private static final String SERVICE = "BedrockRuntime";

  private final HttpRecorder recorder;

  MeasuringInterceptor(HttpRecorder recorder) {
    this.recorder = recorder;
  }

  /** This runs on the caller's thread, also for an asynchronous client. */
  @Override
  public SdkRequest modifyRequest(Context.ModifyRequest context, ExecutionAttributes attributes) {
    if (attributes.getAttribute(Running.KEY) != null) {
      return context.request();
    }
    RequestOverrides overrides = new RequestOverrides(context.request());
    if (SERVICE.equals(attributes.getAttribute(SdkExecutionAttribute.SERVICE_NAME))) {
      Execution execution = new Execution(recorder, overrides);
      attributes.putAttribute(Running.KEY, new Running(this, execution));
    }
    return overrides.withoutControlHeaders();
  }

  @Override
  public void beforeTransmission(
      Context.BeforeTransmission context, ExecutionAttributes attributes) {
    execution(attributes).ifPresent(call -> call.sending(context.httpRequest(), attributes));
  }

  @Override
  public void afterTransmission(Context.AfterTransmission context, ExecutionAttributes attributes) {
    execution(attributes).ifPresent(call -> call.answered(context.httpResponse()));
  }

  @Override
  public Optional<InputStream> modifyHttpResponseContent(
      Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
    return context
        .responseBody()
        .map(body -> execution(attributes).flatMap(call -> call.tap(body)).orElse(body));
  }

  @Override
  public Optional<Publisher<ByteBuffer>> modifyAsyncHttpResponseContent(
      Context.ModifyHttpResponse context, ExecutionAttributes attributes) {
    return context
        .responsePublisher()
        .map(body -> execution(attributes).flatMap(call -> call.tap(body)).orElse(body));
  }

  @Override
  public void afterExecution(Context.AfterExecution context, ExecutionAttributes attributes) {
    execution(attributes).ifPresent(Execution::finished);
  }

  @Override
  public void onExecutionFailure(Context.FailedExecution context, ExecutionAttributes attributes) {
    execution(attributes).ifPresent(call -> call.failed(context.exception()));
  }

  private Optional<Execution> execution(ExecutionAttributes attributes) {
    return attributes
        .getOptionalAttribute(Running.KEY)
        .filter(running -> running.interceptor == this)
        .map(Running::execution);
  }

  private record Running(MeasuringInterceptor interceptor, Execution execution) {
    /** The SDK refuses a name twice, and this class may be loaded more than once. */
    static final ExecutionAttribute<Running> KEY =
        new ExecutionAttribute<>("io.llmlatency." + UUID.randomUUID());
  }
}
