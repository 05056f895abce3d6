import { existsSync } from "node:fs";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { MIB } from "@skapi/protocol/units";
import { Config, type ModelConfig, reviewerNamed } from "./config-schema.ts";
import { readTextFile } from "../files.ts";
import type { Home } from "./home.ts";
import { shippedPath } from "../shipped.ts";
import { offsetOf, parseYaml } from "../yaml-text.ts";

/** Of the comparison by embeddings, which the reviewer has replaced. */
const RETIRED_GUARD_KEYS = ["embeddings", "translation", "similarity", "matches", "max_sentences"];

export function retiredWarning({ retired = [] }: Config): string | undefined {
  if (retired.length === 0) return undefined;
  return `config.yaml has settings that are retired, and ignored: ${retired.join(", ")}. A reviewer now looks for translations (guard.reviewer). Delete them.`;
}

export function parseConfig(text: string, source: string): Config {
  const { document, lineAt, oddSpace } = parseYaml(text);
  const fail = (offset: number, cause: string): SkapiError =>
    new SkapiError("BAD_CONFIG", `${source}, line ${lineAt(offset)}: ${cause}`);

  if (oddSpace) throw fail(oddSpace.offset, oddSpace.cause);
  // A warning is a value read otherwise than it was meant, such as a key that starts with "!".
  const [broken] = [...document.errors, ...document.warnings];
  if (broken?.code === "MULTIPLE_DOCS") throw fail(broken.pos[0], 'Remove this "---".');
  if (broken) throw fail(broken.pos[0], broken.message);

  const retired = RETIRED_GUARD_KEYS.filter(
    (key) => document.hasIn(["guard", key]) && document.deleteIn(["guard", key]),
  ).map((key) => `guard.${key}`);
  let settings: unknown;
  try {
    // A key whose settings are all commented out means the defaults.
    settings = document.toJS({ reviver: (_, value) => value ?? undefined });
  } catch (error) {
    throw new SkapiError("BAD_CONFIG", `${source}: ${messageOf(error)}`);
  }
  const parsed = Config.safeParse(settings ?? {});
  if (parsed.success) return { ...parsed.data, retired };

  // A misspelt key is often also a missing one, and the spelling is the cause.
  const { issues } = parsed.error;
  const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
  const path = unknown ? [...unknown.path, ...unknown.keys.slice(0, 1)] : (issues[0]?.path ?? []);
  const cause = unknown
    ? `there is no such setting. All are in ${shippedPath("config/config.example.yaml")}`
    : issues[0]?.message;
  throw fail(offsetOf(document.contents, path) ?? 0, `${path.join(".") || "top level"}: ${cause}`);
}

function keyOf(model: ModelConfig | undefined, env: NodeJS.ProcessEnv): string | undefined {
  return model?.key || (model?.key_env && env[model.key_env]);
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
    ...(base?.price && name !== base.name && { price: undefined }),
    name,
    url: url || base?.url,
    key: env["SKAPI_MODEL_KEY"] || keyOf(base, env),
  };
}

/** `config.yaml` over the defaults, and `SKAPI_MODEL*` and `SKAPI_REVIEWER` over that. */
export function loadConfig(home: Home, env: NodeJS.ProcessEnv = process.env): Config {
  const text = existsSync(home.config) ? readTextFile(home.config, MIB) : "";
  const config = parseConfig(text, home.config);
  const skills = config.skills.entries().map(([name, skill]) => {
    const model = skill.model && { ...skill.model, key: keyOf(skill.model, env) };
    return [name, model ? { ...skill, model } : skill] as const;
  });
  const name = env["SKAPI_REVIEWER"]?.trim();
  const named = name ? reviewerNamed(name) : config.guard.reviewer;
  const reviewer = typeof named === "object" ? { ...named, key: keyOf(named, env) } : named;
  const model = modelFromEnvironment(config.model, env);
  return { ...config, model, guard: { reviewer }, skills: new Map(skills) };
}
