package io.llmlatency.wire;

import io.llmlatency.call.CallRecord;
import java.util.List;
import java.util.stream.Stream;

/**
 * The same answer in every format. Each opens at 100 ms, gives output at 200, 300 and 400 ms, and
 * then closes with 30 tokens in and 5 out.
 */
enum Sample {
  CHAT(
      "/v1/chat/completions",
      Framing.SSE,
      "{'id':'r1','model':'m-1','choices':[{'index':0,'delta':{'role':'assistant','content':''}}]}",
      "{'id':'r1','object':'chat.completion.chunk','created':1767225600,'model':'m-1','choices':"
          + "[{'index':0,'delta':{'content':'TEXT'},'logprobs':null,'finish_reason':null}],"
          + "'usage':null,'obfuscation':'PAD'}",
      "{'choices':[{'index':0,'delta':{},'finish_reason':'stop'}]}",
      "{'choices':[],'usage':{'prompt_tokens':30,'completion_tokens':5,'total_tokens':35}}",
      "[DONE]"),
  COMPLETIONS(
      "/v1/completions",
      Framing.SSE,
      "{'choices':[{'text':'','index':0}]}",
      "{'id':'r1','model':'m-1','choices':[{'text':'TEXT','index':0,'finish_reason':null}]}",
      "{'choices':[{'text':'','finish_reason':'length'}],"
          + "'usage':{'prompt_tokens':30,'completion_tokens':5}}",
      "[DONE]"),
  RESPONSES(
      "/v1/responses",
      Framing.SSE,
      "{'type':'response.created','response':{'id':'r1','status':'in_progress','error':null}}",
      "{'type':'response.output_text.delta','sequence_number':SEQUENCE,'delta':'TEXT',"
          + "'logprobs':[],'obfuscation':'PAD'}",
      "{'type':'response.output_text.done','text':'all of it'}",
      "{'type':'response.completed','response':{'status':'completed',"
          + "'usage':{'input_tokens':30,'output_tokens':5}}}"),
  ANTHROPIC(
      "/v1/messages",
      Framing.SSE,
      "{'type':'message_start','message':{'id':'r1','usage':{'input_tokens':30,'output_tokens':1}}}",
      "{'type':'content_block_delta','index':0,'delta':{'type':'text_delta','text':'TEXT'}SPACES}",
      "{'type':'message_delta','delta':{'stop_reason':'end_turn'},'usage':{'output_tokens':5}}",
      "{'type':'message_stop'}"),
  GEMINI(
      "/v1beta/models/m:streamGenerateContent",
      Framing.SSE,
      "{'candidates':[{'content':{'parts':[{'text':'','thoughtSignature':'c2ln'}]}}]}",
      "{'candidates':[{'content':{'parts':[{'text':'TEXT'}],'role':'model'}}],"
          + "'usageMetadata':{'promptTokenCount':30},'modelVersion':'m-1'}",
      "{'candidates':[{'finishReason':'STOP'}],'usageMetadata':{'candidatesTokenCount':5}}"),
  GEMINI_INTERACTIONS(
      "/v1beta/interactions",
      Framing.SSE,
      "{'event_type':'step.start','step':{'type':'model_output'}}",
      "{'event_type':'step.delta','index':0,'delta':{'type':'text','text':'TEXT'}}",
      "{'event_type':'interaction.completed','interaction':{'status':'completed',"
          + "'usage':{'total_input_tokens':30,'total_output_tokens':5}}}"),
  BEDROCK_CONVERSE(
      "/model/m/converse-stream",
      Framing.AWS,
      "{'role':'assistant','p':'abc'}",
      "{'contentBlockIndex':0,'delta':{'text':'TEXT'},'p':'PAD'}",
      "{'stopReason':'end_turn'}",
      "{'metrics':{'latencyMs':550},'usage':{'inputTokens':30,'outputTokens':5}}"),
  BEDROCK_CLAUDE(
      "/model/m/invoke-with-response-stream",
      Framing.AWS_CHUNK,
      "{'type':'content_block_start','content_block':{'type':'text','text':''}}",
      "{'type':'content_block_delta','index':0,'delta':{'type':'text_delta','text':'TEXT'}}",
      "{'type':'message_delta','delta':{'stop_reason':'end_turn'}}",
      "{'type':'message_stop',"
          + "'amazon-bedrock-invocationMetrics':{'inputTokenCount':30,'outputTokenCount':5}}"),
  BEDROCK_NOVA(
      "/model/m/invoke-with-response-stream",
      Framing.AWS_CHUNK,
      "{'messageStart':{'role':'assistant'}}",
      "{'contentBlockDelta':{'delta':{'text':'TEXT'},'contentBlockIndex':0}}",
      "{'messageStop':{'stopReason':'end_turn'}}",
      "{'metadata':{'usage':{'inputTokens':30,'outputTokens':5}},"
          + "'amazon-bedrock-invocationMetrics':{'invocationLatency':550}}"),
  COHERE(
      "/v2/chat",
      Framing.SSE,
      "{'type':'content-start','delta':{'message':{'content':{'type':'text','text':''}}}}",
      "{'type':'content-delta','index':0,'delta':{'message':{'content':{'text':'TEXT'}}}}",
      "{'type':'message-end','delta':{'finish_reason':'COMPLETE','usage':{"
          + "'billed_units':{'input_tokens':7,'output_tokens':3},"
          + "'tokens':{'input_tokens':30.0,'output_tokens':5.0}}}}"),
  COHERE_V1(
      "/v1/chat",
      Framing.JSON_LINES,
      "{'is_finished':false,'event_type':'stream-start','generation_id':'r1'}",
      "{'is_finished':false,'event_type':'text-generation','text':'TEXT'}",
      "{'event_type':'stream-end','finish_reason':'COMPLETE',"
          + "'response':{'text':'all','meta':{'tokens':{'input_tokens':30,'output_tokens':5}}}}"),
  DASHSCOPE(
      "/api/v1/services/aigc/text-generation/generation",
      Framing.SSE,
      "{'output':{'choices':[{'message':{'content':''},'finish_reason':'null'}]}}",
      "{'output':{'choices':[{'message':{'content':'TEXT'},'finish_reason':'null'}]},"
          + "'request_id':'r1'}",
      "{'output':{'text':'','finish_reason':'stop'},'usage':{'input_tokens':30,'output_tokens':5}}"),
  OLLAMA(
      "/api/chat",
      Framing.JSON_LINES,
      "{'model':'m','message':{'role':'assistant','content':''},'done':false}",
      "{'model':'m','created_at':'PAD','message':{'content':'TEXT'},'done':false}",
      "{'message':{'content':''},'done':true,'done_reason':'stop',"
          + "'prompt_eval_count':30,'eval_count':5}"),
  LLAMA_CPP(
      "/completion",
      Framing.SSE,
      "{'content':'','stop':false,'prompt_progress':{'total':30,'processed':0}}",
      "{'index':0,'content':'TEXT','stop':false,'tokens_predicted':SEQUENCE}",
      "{'content':'','stop':true,'stop_type':'eos','timings':{'prompt_n':30,'predicted_n':5}}");

  final String path;
  final Framing framing;

  @SuppressWarnings("ImmutableEnumChecker") // Stream.toList is unmodifiable.
  final List<String> events;

  private final String chunk;

  Sample(String path, Framing framing, String opening, String chunk, String... closing) {
    this.path = path;
    this.framing = framing;
    this.chunk = chunk;
    Stream<String> chunks =
        Stream.of(chunk("Grüße\u2028🙂", 9), chunk(" ", 10), chunk("}{\\'\\n\\ndata: [DONE]", 11));
    this.events =
        Stream.of(Stream.of(opening), chunks, Stream.of(closing))
            .flatMap(part -> part)
            .map(Playback::json)
            .toList();
  }

  /** Returns an event with this text, padded as its provider pads it. */
  String chunk(String text, int sequence) {
    return Playback.json(
        chunk
            .replace("SEQUENCE", Integer.toString(sequence))
            .replace("PAD", "abcdefgh".substring(sequence % 7))
            .replace("SPACES", " ".repeat(sequence % 7))
            .replace("TEXT", text));
  }

  Playback open(String... headers) {
    return Playback.stream(path, framing, headers);
  }

  CallRecord play() {
    return open().events(events.toArray(String[]::new)).end();
  }
}
