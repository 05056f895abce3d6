import type { LanguageModel } from "ai";
import type { Call } from "../broker/call.ts";
import type { ModelEndpoint } from "../model-config.ts";

/**
 * `fetch` gives up on a server that is silent for five minutes, as a local model may well be. The
 * call's deadline is the limit here.
 */
async function patientFetch(): Promise<typeof globalThis.fetch> {
  const { fetch, getGlobalDispatcher } = await import("undici");
  const dispatcher = getGlobalDispatcher().compose(
    (dispatch) => (options, handler) =>
      dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
  );
  const send: typeof fetch = (url, init) => fetch(url, { ...init, dispatcher });
  return send as unknown as typeof globalThis.fetch;
}

/** Always a provider's own object: given a name, `ai` would send the prompt to its gateway. */
async function providerModel({ provider, name, url, key }: ModelEndpoint) {
  const settings = { baseURL: url, fetch: await patientFetch() };
  if (provider === "anthropic") {
    const { createAnthropic } = await import("@ai-sdk/anthropic");
    return createAnthropic({ ...settings, apiKey: key ?? "none" })(name);
  }
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...settings, name: "skapi", ...(key && { apiKey: key }) })(name);
}

/** A request takes one of the call's transfer slots, and gives it back before any tool runs. */
export async function connect(endpoint: ModelEndpoint, call: Call): Promise<LanguageModel> {
  const [ai, model] = await Promise.all([import("ai"), providerModel(endpoint)]);
  return ai.wrapLanguageModel({
    model,
    middleware: { wrapGenerate: ({ doGenerate }) => call.transfer(async () => doGenerate()) },
  });
}
