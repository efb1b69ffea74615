package io.llmlatency.wire;

import static io.llmlatency.wire.Sample.ANTHROPIC;
import static io.llmlatency.wire.Sample.BEDROCK_CLAUDE;
import static io.llmlatency.wire.Sample.BEDROCK_CONVERSE;
import static io.llmlatency.wire.Sample.COHERE;
import static io.llmlatency.wire.Sample.COHERE_V1;
import static io.llmlatency.wire.Sample.GEMINI;
import static io.llmlatency.wire.Sample.GEMINI_INTERACTIONS;
import static io.llmlatency.wire.Sample.LLAMA_CPP;
import static io.llmlatency.wire.Sample.OLLAMA;
import static io.llmlatency.wire.Sample.RESPONSES;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.llmlatency.call.CallRecord;
import io.llmlatency.call.Flag;
import io.llmlatency.call.Outcome;
import io.llmlatency.call.Usage;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the formats other than Chat can say, beyond their {@link Sample}. */
class OtherFormatsTest {
  private static final String METRICS = "'amazon-bedrock-invocationMetrics':";

  static Stream<Arguments> answers() {
    return Stream.of(
        arguments(RESPONSES, "{'type':'response.output_item.added','item':{'name':'f'}}"),
        arguments(RESPONSES, "{'type':'response.output_item.added','item':{'type':'shell_call'}}"),
        arguments(RESPONSES, "{'type':'response.function_call_arguments.delta','delta':'{'}"),
        arguments(ANTHROPIC, "{'type':'content_block_start','content_block':{'name':'f'}}"),
        arguments(ANTHROPIC, blockDelta("'type':'input_json_delta','partial_json':'{'")),
        arguments(GEMINI, part("'functionCall':{'name':'f','args':{}}")),
        arguments(GEMINI, part("'inlineData':{'data':'aW1n'}")),
        arguments(GEMINI_INTERACTIONS, "{'event_type':'step.start','step':{'name':'f'}}"),
        arguments(BEDROCK_CONVERSE, "{'start':{'toolUse':{'name':'f'}}}"),
        arguments(BEDROCK_CONVERSE, "{'delta':{'toolUse':{'input':'{'}}}"),
        arguments(BEDROCK_CLAUDE, "{'outputText':'Titan'}"),
        arguments(BEDROCK_CLAUDE, "{'generation':'Llama'}"),
        arguments(BEDROCK_CLAUDE, "{'outputs':[{'text':'Mistral'}]}"),
        arguments(BEDROCK_CLAUDE, "{'choices':[{'message':{'content':'Mistral Large'}}]}"),
        arguments(
            COHERE,
            "{'type':'tool-call-start','delta':{'message':{'tool_calls':{'function':{'name':'f'}}}}}"),
        arguments(OLLAMA, "{'message':{'tool_calls':[{'function':{'name':'f'}}]}}"),
        arguments(OLLAMA, "{'response':'a'}"));
  }

  @ParameterizedTest
  @MethodSource("answers")
  void toolCallsAndOtherOutputAreAnswer(Sample sample, String event) {
    assertThat(sample.open().events(event).end().timeline().firstAnswer()).contains(ofMillis(100));
  }

  static Stream<Arguments> openers() {
    return Stream.of(
        arguments(RESPONSES, "{'type':'response.output_item.added','item':{'type':'reasoning'}}"),
        arguments(RESPONSES, "{'type':'keepalive'}"),
        arguments(ANTHROPIC, "{'type':'ping'}"),
        arguments(ANTHROPIC, blockDelta("'type':'input_json_delta','partial_json':''")),
        arguments(BEDROCK_CONVERSE, "{'delta':{'text':''}}"));
  }

  @ParameterizedTest
  @MethodSource("openers")
  void openersAndPingsAreNoOutput(Sample sample, String event) {
    assertThat(sample.open().events(event).end().timeline().firstToken()).isEmpty();
  }

  static Stream<Arguments> reasoning() {
    return Stream.of(
        arguments(RESPONSES, "{'type':'response.reasoning_text.delta','delta':'r'}", false),
        arguments(RESPONSES, "{'type':'response.reasoning_summary_text.delta','delta':'r'}", true),
        arguments(ANTHROPIC, blockDelta("'type':'thinking_delta','thinking':'r'"), false),
        arguments(
            ANTHROPIC,
            "{'type':'content_block_start','content_block':{'type':'redacted_thinking','data':'x'}}",
            true),
        arguments(GEMINI, part("'text':'r','thought':true"), true),
        arguments(
            GEMINI_INTERACTIONS,
            "{'event_type':'step.delta','delta':{'type':'thought_summary','content':{'text':'r'}}}",
            true),
        arguments(BEDROCK_CONVERSE, "{'delta':{'reasoningContent':{'text':'r'}}}", false),
        arguments(BEDROCK_CONVERSE, "{'delta':{'reasoningContent':{'redactedContent':'x'}}}", true),
        arguments(
            COHERE, "{'type':'tool-plan-delta','delta':{'message':{'tool_plan':'r'}}}", false),
        arguments(OLLAMA, "{'message':{'content':'','thinking':'r'}}", false));
  }

  @ParameterizedTest
  @MethodSource("reasoning")
  void reasoningComesBeforeTheAnswer(Sample sample, String event, boolean summary) {
    CallRecord call = sample.open().events(event, sample.chunk("a", 1)).end();

    assertThat(call.timeline().firstToken()).contains(ofMillis(100));
    assertThat(call.timeline().firstAnswer()).contains(ofMillis(200));
    assertThat(call.flags().contains(Flag.SUMMARIZED_REASONING)).isEqualTo(summary);
  }

  @Test
  void signatureShowsHiddenReasoningOnlyIfNoneWasStreamed() {
    String signature = blockDelta("'type':'signature_delta','signature':'c2ln'");
    String thinking = blockDelta("'type':'thinking_delta','thinking':'r'");
    String text = ANTHROPIC.chunk("a", 1);

    assertThat(ANTHROPIC.open().events(signature, text).end().flags())
        .contains(Flag.HIDDEN_REASONING);
    assertThat(ANTHROPIC.open().events(thinking, signature, text).end().flags())
        .doesNotContain(Flag.HIDDEN_REASONING);
  }

  static Stream<Arguments> errors() {
    return Stream.of(
        arguments(RESPONSES, "{'type':'error','code':'server_error'}"),
        arguments(RESPONSES, "{'type':'response.failed','response':{'status':'failed'}}"),
        arguments(RESPONSES, "{'error':{'message':'from a gateway'}}"),
        arguments(ANTHROPIC, "{'type':'error','error':{'type':'overloaded_error'}}"),
        arguments(GEMINI, "{'error':{'code':503}}"),
        arguments(GEMINI_INTERACTIONS, "{'event_type':'error'}"),
        arguments(COHERE, "{'type':'message-end','delta':{'error':'e'}}"),
        arguments(COHERE_V1, "{'event_type':'stream-end','finish_reason':'ERROR'}"),
        arguments(OLLAMA, "{'error':'the runner stopped'}"),
        arguments(LLAMA_CPP, "{'error':{'code':500}}"));
  }

  @ParameterizedTest
  @MethodSource("errors")
  void errorInsideA200EndsTheCall(Sample sample, String error) {
    CallRecord call = sample.open().events(sample.chunk("a", 1), error).end();

    assertThat(call.outcome()).isEqualTo(Outcome.ERROR);
    assertThat(call.timeline().firstToken()).contains(ofMillis(100));
    assertThat(call.duration()).isEqualTo(ofMillis(200));
  }

  static Stream<Arguments> earlyEndings() {
    return Stream.of(
        arguments(
            RESPONSES,
            "{'type':'response.incomplete','response':{'status':'incomplete',"
                + "'incomplete_details':{'reason':'max_output_tokens'}}}",
            "max_output_tokens"),
        arguments(GEMINI, "{'promptFeedback':{'blockReason':'SAFETY'}}", "SAFETY"),
        arguments(GEMINI, "{'candidates':[{'finishReason':2}]}", "MAX_TOKENS"),
        arguments(
            BEDROCK_CLAUDE,
            "{'amazon-bedrock-guardrailAction':'INTERVENED'}",
            "guardrail_intervened"));
  }

  @ParameterizedTest
  @MethodSource("earlyEndings")
  void cappedOrBlockedAnswerIsASuccess(Sample sample, String event, String reason) {
    CallRecord call = sample.open().events(event).end();

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.reply().finishReason()).contains(reason);
  }

  @Test
  void inputIsAddedUpFromTheLatestOfEachPart() {
    CallRecord call =
        BEDROCK_CLAUDE
            .open()
            .events(
                "{'type':'message_start','message':{'usage':{'input_tokens':1,'output_tokens':1,"
                    + "'cache_read_input_tokens':800,'cache_creation_input_tokens':60}}}",
                "{'type':'message_delta','usage':{'cache_creation_input_tokens':70,"
                    + "'cache_read_input_tokens':null,'output_tokens':15}}",
                "{" + METRICS + "{'inputTokenCount':3}}")
            .end();

    assertThat(call.reply().usage()).isEqualTo(usage(873, 15).cacheWriteTokens(70L).build());
  }

  @Test
  void outputIsAddedUpFromTheLatestOfEachPart() {
    CallRecord call =
        GEMINI
            .open()
            .events(
                "{'usageMetadata':{'promptTokenCount':900,'thoughtsTokenCount':40}}",
                "{'usageMetadata':{'cachedContentTokenCount':800,'candidatesTokenCount':2}}",
                "{'usageMetadata':{'candidatesTokenCount':15}}")
            .end();

    assertThat(call.reply().usage()).isEqualTo(usage(900, 55).reasoningTokens(40L).build());
  }

  static Stream<Arguments> wholeAnswers() {
    return Stream.of(
        arguments(
            "/v1/responses",
            "{'status':'completed','usage':{'input_tokens':900,'output_tokens':15,"
                + "'input_tokens_details':{'cached_tokens':800}}}"),
        arguments(
            "/v1/messages",
            "{'type':'message','stop_reason':'end_turn','usage':{'input_tokens':100,"
                + "'output_tokens':15,'cache_read_input_tokens':800}}"),
        arguments(
            "/v1beta/models/m:generateContent",
            "{'candidates':[{'content':{'parts':[{'text':'a'}]},'finishReason':'STOP'}],"
                + "'usageMetadata':{'promptTokenCount':900,'cachedContentTokenCount':800,"
                + "'candidatesTokenCount':15}}"),
        arguments(
            "/model/m/converse",
            "{'stopReason':'end_turn',"
                + "'usage':{'inputTokens':100,'cacheReadInputTokens':800,'outputTokens':15}}"),
        arguments(
            "/v2/chat",
            "{'finish_reason':'COMPLETE',"
                + "'usage':{'cached_tokens':800,'tokens':{'input_tokens':900,'output_tokens':15}}}"));
  }

  @ParameterizedTest
  @MethodSource("wholeAnswers")
  void wholeAnswerHasUsageButNoFirstToken(String path, String body) {
    CallRecord call = Playback.whole(path, body);

    assertThat(call.outcome()).isEqualTo(Outcome.OK);
    assertThat(call.reply().usage().toBuilder().reasoningTokens(null).build())
        .isEqualTo(usage(900, 15).build());
    assertThat(call.reply().finishReason()).isPresent();
    assertThat(call.timeline().firstToken()).isEmpty();
  }

  @Test
  void wholeInvocationHasItsCountsInHeaders() {
    CallRecord call =
        Playback.whole(
            "/model/m/invoke",
            "{'results':[{'outputText':'a','completionReason':'FINISH'}]}",
            "X-Amzn-Bedrock-Input-Token-Count",
            "30",
            "X-Amzn-Bedrock-Output-Token-Count",
            "5");

    assertThat(call.reply().usage()).isEqualTo(Usage.of(30, 5));
    assertThat(call.reply().finishReason()).contains("FINISH");
  }

  private static Usage.Builder usage(long input, long output) {
    return Usage.of(input, output).toBuilder().cachedTokens(800L);
  }

  private static String blockDelta(String members) {
    return "{'type':'content_block_delta','delta':{" + members + "}}";
  }

  private static String part(String members) {
    return "{'candidates':[{'content':{'parts':[{" + members + "}]}}]}";
  }
}
