import type { Config, ModelConfig } from "@skapi/host/home/config-schema";
import type { Result } from "@skapi/protocol/result";

type Provider = NonNullable<ModelConfig["provider"]>;

export interface ModelEndpoint {
  provider: Provider;
  name: string;
  /** The base URL, and apart from it the query that each request carries, such as Azure's version. */
  url: string;
  query: string;
  key: string | undefined;
}

const ANTHROPIC_URL = "https://api.anthropic.com/v1";
const HOSTS: [Provider, RegExp][] = [
  ["anthropic", /^api\.anthropic\.com$/],
  ["openai", /(^|\.)api\.openai\.com$/],
  ["azure", /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/],
  ["groq", /^api\.groq\.com$/],
  ["cerebras", /^api\.cerebras\.ai$/],
];

function providerAt({ hostname, searchParams }: URL): Provider {
  const known = HOSTS.find(([, host]) => host.test(hostname))?.[0];
  return known ?? (searchParams.has("api-version") ? "azure" : "openai-compatible");
}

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
  const isAnthropic = model.provider ? model.provider === "anthropic" : name.startsWith("claude");
  const given = model.url ?? (isAnthropic ? ANTHROPIC_URL : undefined);
  if (given === undefined) {
    return fail(
      `The model ${name} has no server. Set SKAPI_MODEL_URL, or model.url in config.yaml.`,
    );
  }
  const parsed = URL.parse(given);
  if (parsed === null || !/^https?:$/.test(parsed.protocol)) {
    return fail("The model's URL must start with http:// or https://. Correct SKAPI_MODEL_URL.");
  }
  if (parsed.username || parsed.password) {
    return fail("The model's URL cannot hold a user name or password. Set SKAPI_MODEL_KEY.");
  }
  const provider = model.provider ?? providerAt(parsed);
  const url = parsed.origin + parsed.pathname.replace(/(\/chat\/completions|\/messages)?\/?$/, "");
  const key = model.key || (url === ANTHROPIC_URL ? process.env["ANTHROPIC_API_KEY"] : undefined);
  if (!key && (url === ANTHROPIC_URL || model.key_env)) {
    return fail(`The model ${name} has no key. Set ${model.key_env ?? "SKAPI_MODEL_KEY"}.`);
  }
  return { ok: true, value: { provider, name, url, query: parsed.search, key } };
}

/** Why no model can be asked, with the fix. */
export function modelProblem(config: Config): string | undefined {
  const endpoint = modelEndpoint(config);
  return endpoint.ok ? undefined : endpoint.error;
}
