package io.llmlatency.cli.workload;

import okhttp3.HttpUrl;
import okio.ByteString;

/**
 * A request that is ready to send.
 *
 * @param id its name in the call log
 * @param model the model that it asks for
 * @param method the HTTP method
 * @param url where it goes
 * @param credentials its key and extra headers
 * @param body its JSON
 */
public record ProbeRequest(
    String id,
    String model,
    String method,
    HttpUrl url,
    Credentials credentials,
    ByteString body) {}
