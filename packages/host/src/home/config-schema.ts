import { costIn } from "@skapi/protocol/cost";
import { isJsonObject } from "@skapi/protocol/json";
import { parseMoney } from "@skapi/protocol/money";
import { parseTier } from "@skapi/protocol/tier";
import {
  DAY,
  HOUR,
  KIB,
  MIB,
  MINUTE,
  parseDuration,
  parseSize,
  SECOND,
} from "@skapi/protocol/units";
import { z } from "zod";
import { isLoopbackName } from "../proxy.ts";

function readAs<Value>(
  parse: (text: string) => Value | undefined,
  expected: string,
): z.ZodType<Value> {
  return z.unknown().transform((given, context) => {
    const value = typeof given === "string" ? parse(given) : undefined;
    if (value === undefined) context.addIssue(`expected ${expected}`);
    return value ?? z.NEVER;
  });
}

/** For `args: [--port, 8080]`. Other numbers may not be as typed (1.10), so they need quotes. */
const Word = z.union([z.string(), z.int().transform(String), z.boolean().transform(String)], {
  error: "expected text; put it in quotes",
});
/** Templates and cautious people put numbers in quotes. */
function whole(least: number, most: number = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const unquote = (given: unknown): unknown =>
    typeof given === "string" && /^\d+$/.test(given) ? Number(given) : given;
  return z.preprocess(unquote, z.int().min(least).max(most));
}

const Count = whole(1);
const Unlimited = readAs((text) => (/^unlimited$/i.test(text) ? Infinity : undefined), "unlimited");
const Size = readAs(parseSize, "a size such as 16 KiB or 16 MiB");
const Duration = readAs(parseDuration, "a duration such as 30s, 5m, 2h or 14d");
const Deadline = Duration.refine((ms) => ms > 0 && ms <= DAY, "expected at most 24h");
const Tier = readAs(parseTier, "untrusted, known, internal or privileged");
const Allowance = z.union([Count, Unlimited], {
  error: 'expected a positive whole number or "unlimited"',
});
function parseCost(text: string): number | undefined {
  if (/^unlimited$/i.test(text)) return Infinity;
  const { amount, currency = "USD" } = parseMoney(text) ?? {};
  return amount !== undefined && currency === "USD" ? costIn(amount) : undefined;
}
const Cost = z.preprocess(
  (given) => (typeof given === "number" ? String(given) : given),
  readAs(parseCost, 'an amount in USD such as 20 USD, or "unlimited"'),
);
const PerMillion = z.preprocess(
  (given) => (typeof given === "string" && /^\d+(?:\.\d+)?$/.test(given) ? Number(given) : given),
  z.number({ error: "expected USD for a million tokens, such as 2.5" }).min(0).max(100_000),
);
const WebUrl = z.url({ protocol: /^https?$/, error: "expected an http:// or https:// URL" });

const ModelConfig = z.strictObject({
  name: z.string().min(1),
  provider: z
    .enum([
      "openai-compatible",
      "anthropic",
      "openai",
      "azure",
      "google",
      "openrouter",
      "groq",
      "cerebras",
    ])
    .optional(),
  url: WebUrl.optional(),
  key: z.string().optional(),
  key_env: z.string().optional(),
  max_output_tokens: Count.optional(),
  context_tokens: whole(1024).optional(),
  price: z
    .strictObject({
      input: PerMillion,
      output: PerMillion,
      cache_read: PerMillion.optional(),
      cache_write: PerMillion.optional(),
    })
    .optional(),
});
export type ModelConfig = z.infer<typeof ModelConfig>;

/** A name alone is a model on the common one's server. */
export function reviewerNamed(name: string): "off" | ModelConfig {
  return /^(?:off|false|none)$/i.test(name) ? "off" : { name };
}

const GuardConfig = z.strictObject({
  reviewer: z
    .preprocess(
      (given) =>
        typeof given === "string" || given === false ? reviewerNamed(String(given)) : given,
      z.union([z.literal("off"), ModelConfig], {
        error: "expected off, a model's name, or settings as under model",
      }),
    )
    .optional(),
});

const Limits = z.strictObject({
  payload: Size.refine((bytes) => bytes <= 64 * MIB, "expected at most 64 MiB").default(16 * MIB),
  untrusted_payload: Size.default(16 * KIB),
  depth: whole(1, 512).default(64),
  requests_per_minute: z
    .strictObject({
      untrusted: Allowance.default(10),
      known: Allowance.default(120),
      internal: Allowance.default(1200),
      privileged: Allowance.default(Infinity),
      all_strangers: Allowance.default(120),
    })
    .prefault({}),
  discoveries_per_minute: Allowance.default(60),
  running_per_peer: Count.default(64),
  running: Count.default(128),
  queued_per_peer: Count.default(1024),
  queued: Count.default(8192),
  call_deadline: Deadline.default(5 * MINUTE),
  async_deadline: Deadline.default(DAY),
  owner_silence: Deadline.default(10 * MINUTE),
  caller_silence: Deadline.default(10 * MINUTE),
  run_time: Deadline.default(2 * HOUR),
  steps: Count.default(1000),
  call_tokens: Allowance.default(50_000_000),
  job_cost: Cost.default(costIn("20")),
  unpaid_cost: Cost.default(costIn("20")),
  unpaid_jobs: Allowance.default(100),
  session_idle: Duration.default(DAY),
  session_turns: Count.default(50),
  sessions_per_peer: Count.default(2000),
  held_per_peer: Count.default(100),
  journals: Size.default(512 * MIB),
  reviewed_text: Size.default(8 * MIB),
  workspace_cache: Size.default(1024 * MIB),
  workspace_caches: Size.default(8192 * MIB),
  skill_file: Size.default(2 * MIB),
  sandbox_memory: Size.default(256 * MIB),
  sandbox_cpu: Duration.default(10 * SECOND),
  commands: Count.default(8),
  command_time: Deadline.default(10 * MINUTE),
  command_memory: Size.refine((bytes) => bytes >= MIB, "expected at least 1 MiB").default(
    8192 * MIB,
  ),
  command_processes: Count.default(1024),
  command_output: Size.default(4 * MIB),
  command_disk: Size.default(4096 * MIB),
  job_commands: Count.default(100),
  job_command_output: Size.default(MIB),
});
export type Limits = z.infer<typeof Limits>;

/** For one day, in UTC. */
const Budget = z.strictObject({ calls: Allowance.optional(), tokens: Allowance.optional() });
export type Budget = z.infer<typeof Budget>;

const HeaderName = z.string().regex(/^[\w-]+$/, "expected a header's name");

const BoundHeader = z
  .strictObject({
    origin: WebUrl.transform((url) => new URL(url).origin),
    name: HeaderName,
    value: z.string().min(1).optional(),
    value_env: z.string().optional(),
  })
  .refine(
    (header) => (header.value === undefined) !== (header.value_env === undefined),
    "expected either value or value_env",
  );

const SkillConfig = z.strictObject({
  model: ModelConfig.optional(),
  unsandboxed: z.boolean().optional(),
  headers: z.array(BoundHeader).optional(),
  budget: Budget.optional(),
  round: whole(0, 15).optional(),
});
export type SkillConfig = z.infer<typeof SkillConfig>;

const ServedTools = z
  .record(
    z.string(),
    z.strictObject({
      min_tier: Tier,
      hidden: z.boolean().default(false),
      name: z.string().optional(),
    }),
  )
  .default({});

const LocalMcpServer = z.strictObject({
  command: z.string().min(1),
  args: z.array(Word).default([]),
  env: z.record(z.string(), Word).default({}),
  cwd: z.string().optional(),
  tools: ServedTools,
});
export type LocalMcpServer = z.infer<typeof LocalMcpServer>;

function keepsTokenPrivate(url: string): boolean {
  const { protocol, hostname = "" } = URL.parse(url) ?? {};
  return protocol !== "http:" || isLoopbackName(hostname);
}

const HostedMcpServer = z
  .strictObject({
    url: WebUrl.refine((url) => !/^\w+:\/\/[^/?#]*@/.test(url), "expected no user name; use token"),
    token: z.string().min(1).optional(),
    token_env: z.string().optional(),
    token_header: HeaderName.optional(),
    tools: ServedTools,
  })
  .refine(
    ({ token, token_env }) => token === undefined || token_env === undefined,
    "expected either token or token_env",
  )
  .refine(({ url, token, token_env }) => !(token ?? token_env) || keepsTokenPrivate(url), {
    path: ["url"],
    error: "expected https://, since the token would cross the network in the clear",
  });
export type HostedMcpServer = z.infer<typeof HostedMcpServer>;

/** Not a union, whose error would not say which key is wrong. */
const McpServer = z.unknown().transform((given, context) => {
  const kind = isJsonObject(given) && "url" in given ? HostedMcpServer : LocalMcpServer;
  const read = kind.safeParse(given);
  for (const issue of read.error?.issues ?? []) context.addIssue({ ...issue });
  return read.data ?? z.NEVER;
});
export type McpServer = z.infer<typeof McpServer>;

/** A map, so that a name such as `constructor` finds nothing that the owner did not write. */
function byName<Value>(value: z.ZodType<Value>): z.ZodType<ReadonlyMap<string, Value>> {
  return z
    .record(z.string(), value)
    .default({})
    .transform((record) => new Map(Object.entries(record)));
}

export const Config = z.strictObject({
  model: ModelConfig.optional(),
  guard: GuardConfig.prefault({}),
  limits: Limits.prefault({}),
  retention: z
    .strictObject({
      payloads: Duration.default(7 * DAY),
      logs: Duration.default(30 * DAY),
      log_entries: Count.default(200_000),
    })
    .prefault({}),
  budgets: z
    .strictObject({ per_peer: Budget.prefault({}), per_skill: Budget.prefault({}) })
    .prefault({}),
  invites: z
    .strictObject({
      install: z
        .string()
        .trim()
        .regex(/^\P{Cc}{1,500}$/u, "expected one line of text")
        .optional(),
    })
    .prefault({}),
  watch: z
    .strictObject({
      command: z.string().trim().min(1).optional(),
      metrics_port: z.int().min(1).max(65_535).optional(),
    })
    .prefault({}),
  peers: byName(z.strictObject({ budget: Budget.optional(), unpaid_cost: Cost.optional() })),
  skills: byName(SkillConfig),
  mcp_servers: byName(McpServer),
});
export type Config = z.infer<typeof Config> & {
  /** The keys in the file that no longer do anything. */
  retired?: string[];
};
