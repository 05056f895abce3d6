import type { Config, ModelConfig } from "@skapi/host/home/config-schema";
import type { Result } from "@skapi/protocol/result";

export interface ModelEndpoint {
  provider: NonNullable<ModelConfig["provider"]>;
  name: string;
  url: string;
  key: string | undefined;
}

const ANTHROPIC_URL = "https://api.anthropic.com/v1";

/** Where requests go. A name alone selects no server, unless it is one of Anthropic's. */
export function modelEndpoint({ model }: Config): Result<ModelEndpoint> {
  const fail = (error: string): Result<never> => ({ ok: false, error });
  if (model === undefined) {
    return fail(
      "No model is configured. Set SKAPI_MODEL and SKAPI_MODEL_URL (an OpenAI-compatible base " +
        "URL, with SKAPI_MODEL_KEY if it needs one), or model: in config.yaml. A running agent " +
        "needs a restart: skapi stop && skapi serve --detach",
    );
  }
  const { name } = model;
  const isAnthropic = model.url
    ? URL.parse(model.url)?.origin === new URL(ANTHROPIC_URL).origin
    : name.startsWith("claude");
  const provider = model.provider ?? (isAnthropic ? "anthropic" : "openai-compatible");
  const given = model.url ?? (provider === "anthropic" ? ANTHROPIC_URL : undefined);
  if (given === undefined) {
    return fail(
      `The model ${name} has no server. Set SKAPI_MODEL_URL, or model.url in config.yaml.`,
    );
  }
  if (!/^https?:$/.test(URL.parse(given)?.protocol ?? "")) {
    return fail("The model's URL must start with http:// or https://. Correct SKAPI_MODEL_URL.");
  }
  const url = given.replace(/\/(chat\/completions|messages)\/?$/, "");
  const key = model.key || (url === ANTHROPIC_URL ? process.env["ANTHROPIC_API_KEY"] : undefined);
  if (!key && (url === ANTHROPIC_URL || model.key_env)) {
    return fail(`The model ${name} has no key. Set ${model.key_env ?? "SKAPI_MODEL_KEY"}.`);
  }
  return { ok: true, value: { provider, name, url, key } };
}

/** Why no model can be asked, with the fix. */
export function modelProblem(config: Config): string | undefined {
  const endpoint = modelEndpoint(config);
  return endpoint.ok ? undefined : endpoint.error;
}
