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
  maxOutputTokens: number | undefined;
  price?: ModelConfig["price"];
}

/** A skill, with the entry of `config.yaml` that its home has tied to it. Its name decides nothing. */
export interface ModelUser {
  view: { name: string };
  configured: { model?: ModelConfig | undefined };
  /** Where that model is set, if not under the skill's name. */
  setting?: string;
}

const ANTHROPIC_URL = "https://api.anthropic.com/v1";
const USUAL_URLS: Partial<Record<Provider, string>> = {
  anthropic: ANTHROPIC_URL,
  openai: "https://api.openai.com/v1",
  google: "https://generativelanguage.googleapis.com/v1beta",
  openrouter: "https://openrouter.ai/api/v1",
  groq: "https://api.groq.com/openai/v1",
  cerebras: "https://api.cerebras.ai/v1",
};
const HOSTS: [Provider, RegExp][] = [
  ["anthropic", /^api\.anthropic\.com$/],
  ["openai", /(^|\.)api\.openai\.com$/],
  ["azure", /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/],
  ["google", /^generativelanguage\.googleapis\.com$/],
  ["openrouter", /(^|\.)openrouter\.ai$/],
  ["groq", /^api\.groq\.com$/],
  ["cerebras", /^api\.cerebras\.ai$/],
];

function providerAt({ hostname, searchParams }: URL): Provider {
  const known = HOSTS.find(([, host]) => host.test(hostname))?.[0];
  return known ?? (searchParams.has("api-version") ? "azure" : "openai-compatible");
}

/** A skill's own model is on the common one's server, unless it names another. */
export function modelOf({ model }: Config, skill?: ModelUser): ModelConfig | undefined {
  const own = skill?.configured.model;
  if (own === undefined || own.url || own.provider) return own ?? model;
  const price = own.price ?? (own.name === model?.name ? model.price : undefined);
  return { ...model, ...own, price, key: own.key_env || own.key ? own.key : model?.key };
}

/** Where requests go. A name alone selects no server, unless it is one of Anthropic's. */
export function modelEndpoint(config: Config, skill?: ModelUser): Result<ModelEndpoint> {
  const model = modelOf(config, skill);
  const fail = (error: string): Result<never> => ({ ok: false, error });
  if (model === undefined) {
    return fail(
      "No model is configured. Set SKAPI_MODEL and SKAPI_MODEL_URL (an OpenAI-compatible base " +
        "URL, with SKAPI_MODEL_KEY if it needs one), or model: in config.yaml. A running agent " +
        "needs a restart: skapi stop && skapi serve --detach",
    );
  }
  const { name, price, max_output_tokens: maxOutputTokens } = model;
  const isOwn = model !== config.model;
  const setting = (key: string, variable: string): string =>
    isOwn
      ? `${skill?.setting ?? `skills.${skill?.view.name}.model`}.${key} in config.yaml`
      : `${variable}, or model.${key} in config.yaml`;
  const [urlSetting, keySetting] = [
    setting("url", "SKAPI_MODEL_URL"),
    setting("key", "SKAPI_MODEL_KEY"),
  ];
  const maker = model.provider ?? (name.startsWith("claude") ? "anthropic" : undefined);
  const given = model.url ?? (maker && USUAL_URLS[maker]);
  if (given === undefined) return fail(`The model ${name} has no server. Set ${urlSetting}.`);
  const parsed = URL.parse(given);
  if (parsed === null || !/^https?:$/.test(parsed.protocol))
    return fail(`The model's URL must start with http:// or https://. Correct ${urlSetting}.`);
  if (parsed.username || parsed.password)
    return fail(`The model's URL cannot hold a user name or password. Set ${keySetting}.`);
  const provider = model.provider ?? providerAt(parsed);
  const path = parsed.pathname.replace(/(\/chat\/completions|\/messages|\/responses)?\/?$/, "");
  // Google's own API is beside the one that imitates OpenAI's, and takes the same key.
  const url = parsed.origin + (provider === "google" ? path.replace(/\/openai$/, "") : path);
  const key = model.key || (url === ANTHROPIC_URL ? process.env["ANTHROPIC_API_KEY"] : undefined);
  if (!key && (url === USUAL_URLS[provider] || model.key_env))
    return fail(`The model ${name} has no key. Set ${model.key_env ?? keySetting}.`);
  return {
    ok: true,
    value: { provider, name, url, query: parsed.search, key, maxOutputTokens, price },
  };
}

/** Why no model can be asked, with the fix. */
export function modelProblem(config: Config, skill?: ModelUser): string | undefined {
  const endpoint = modelEndpoint(config, skill);
  return endpoint.ok ? undefined : endpoint.error;
}
