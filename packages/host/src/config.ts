import { existsSync } from "node:fs";
import { SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";
import { LineCounter, parseDocument, isNode } from "yaml";
import { Config, type ModelConfig } from "./config-schema.ts";
import { readTextFile } from "./files.ts";
import type { Home } from "./home.ts";

export function parseConfig(text: string, source: string): Config {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const fail = (offset: number, cause: string): SkapiError =>
    new SkapiError("BAD_CONFIG", `${source}, line ${lineCounter.linePos(offset).line}: ${cause}`);

  const [broken] = document.errors;
  if (broken) throw fail(broken.pos[0], broken.message);

  // A key whose settings are all commented out means the defaults.
  const settings = document.toJS({ reviver: (_, value) => value ?? undefined }) as unknown;
  const parsed = Config.safeParse(settings ?? {});
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const path = issue?.path ?? [];
  const at = issue?.code === "unrecognized_keys" ? [...path, issue.keys[0]] : path;
  const node = [document.getIn(at, true), document.getIn(at.slice(0, -1), true)].find(isNode);
  throw fail(node?.range?.[0] ?? 0, `${path.join(".") || "top level"}: ${issue?.message}`);
}

function modelFromEnvironment(
  file: ModelConfig | undefined,
  env: NodeJS.ProcessEnv,
): ModelConfig | undefined {
  const name = env["SKAPI_MODEL"] || file?.name;
  const url = env["SKAPI_MODEL_URL"];
  if (name === undefined) return undefined;
  // A key in the file is for the file's provider, and must not follow a URL from elsewhere.
  const base = url && url !== file?.url ? undefined : file;
  return {
    ...base,
    name,
    provider: base?.provider ?? (url ? "openai-compatible" : undefined),
    url: url || base?.url,
    key: env["SKAPI_MODEL_KEY"] || base?.key || (base?.key_env && env[base.key_env]),
  };
}

/** `config.yaml` over the defaults, and `SKAPI_MODEL*` over that. */
export function loadConfig(home: Home, env: NodeJS.ProcessEnv = process.env): Config {
  const text = existsSync(home.config) ? readTextFile(home.config, MIB) : "";
  const config = parseConfig(text, home.config);
  return { ...config, model: modelFromEnvironment(config.model, env) };
}
