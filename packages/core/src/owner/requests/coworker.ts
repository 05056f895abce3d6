import { hash } from "node:crypto";
import { PEER_ERRORS } from "@skapi/protocol/errors";
import { isJsonObject, type Json, type JsonObject } from "@skapi/protocol/json";
import { parseKeepingDigits } from "@skapi/protocol/json-text";
import { atLeast, rank, type Tier, TIERS } from "@skapi/protocol/tier";
import { DAY, SECOND } from "@skapi/protocol/units";
import type { SkillView } from "@skapi/protocol/view";
import { type Header, PROTOCOL_VERSION, type Reply } from "@skapi/protocol/wire/envelope";
import { formatPayload } from "@skapi/protocol/wire/payload";
import { z } from "zod";
import type { Card } from "../catalog/catalog.ts";
import type { Request } from "./requests.ts";
import type { CoworkerAsk } from "./coworker-ask.ts";

const TTL_SECONDS = 3600;

const REQUEST_TYPES = new Map([
  ["ping", "ping"],
  ["discover", "discover"],
  ["agent_card_query", "discover"],
  ["trust_request", "trust_request"],
  ["task_request", "call"],
]);

/** Their answers and notices. To answer one could set off an endless exchange. */
const NOT_A_REQUEST =
  /(^|_)(pong|capabilities|card|grant|deny|response|error|accept|reject|created|joined|ack|progress)$/;

/** `sender_wallet` is left out on purpose, and `sender_id` is only a suggested name. */
const Message = z.object({
  protocol: z.literal("coworker"),
  type: z
    .string()
    .max(64)
    .refine((type) => !NOT_A_REQUEST.test(type)),
  correlation_id: z.string().max(128).default(""),
  sender_id: z.string().max(256).catch(""),
  timestamp: z.string().max(64),
  ttl: z.number().positive().catch(TTL_SECONDS),
  payload: z
    .object({
      skill: z.string().max(1024).optional(),
      skill_version: z.string().max(256).nullish(),
      input: z.any().optional(),
      requested_tier: z.union([z.int(), z.string()]).nullish(),
      reason: z.string().nullish(),
    })
    .prefault({}),
});

/** The request, in skapi's terms. From there on every rule applies to it unchanged. */
export function fromCoworker(sender: string, text: string): Request | undefined {
  if (text.startsWith('{"skapi"') || !text.includes('"coworker"')) return undefined;
  const message = Message.safeParse(parseKeepingDigits(text)).data;
  const sentAt = Date.parse(message?.timestamp ?? "");
  if (message === undefined || Number.isNaN(sentAt)) return undefined;

  const { type, correlation_id: correlationId, sender_id: name, payload } = message;
  const wanted = payload.requested_tier;
  const tier =
    TIERS.find((known, at) => at === wanted || known === String(wanted).toUpperCase()) ?? "KNOWN";
  const fields =
    type === "trust_request" ? { tier, name, reason: payload.reason?.slice(0, 500) ?? "" } : {};
  const content = type === "task_request" ? ((payload.input ?? {}) as JsonObject) : fields;
  const body = formatPayload(content, { payload: Infinity, depth: Infinity });
  const header: Header = {
    skapi: PROTOCOL_VERSION,
    type: REQUEST_TYPES.get(type) ?? `coworker ${type}`,
    id: `coworker-${hash("sha256", `${type} ${correlationId || text}`).slice(0, 32)}`,
    skill: payload.skill,
    version: payload.skill_version || undefined,
  };
  return {
    sender,
    header,
    deadline: sentAt + Math.round(Math.min(message.ttl * SECOND, DAY)),
    body: body.ok ? body.value : "",
    bytes: body.ok ? Buffer.byteLength(body.value) : Infinity,
    coworker: { type, correlationId, tier },
  };
}

const FLAT_TYPES = new Map<Json | undefined, string>([
  ["string", "str"],
  ["integer", "int"],
  ["number", "float"],
  ["boolean", "bool"],
  ["array", "list"],
  ["object", "dict"],
]);

function flatSchema({ properties }: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(isJsonObject(properties) ? properties : {}).map(([key, schema]) => [
      key,
      FLAT_TYPES.get(isJsonObject(schema) ? schema["type"] : undefined) ?? "any",
    ]),
  );
}

function capability(view: SkillView): JsonObject {
  return {
    name: view.name,
    description: view.description,
    input_schema: flatSchema(view.inputSchema),
    output_schema: flatSchema(view.outputSchema),
    min_trust_tier: rank(view.minTier),
    version: view.version,
    when_to_use: view.whenToUse,
  };
}

function translate(ask: CoworkerAsk, reply: Reply, name: string): [string, JsonObject] | undefined {
  if (reply.type === "error") {
    // What follows the first sentence is advice for skapi's own command line.
    const [first = ""] = PEER_ERRORS[reply.code].split(/\.(?: |$)/);
    const message = reply.code === "TOO_LARGE" ? "The input or the answer is too large" : first;
    return ask.type === "task_request"
      ? ["task_error", { success: false, error: message, error_code: reply.code }]
      : ["error", { code: reply.code, message }];
  }
  if (reply.type !== "result") return undefined;
  const result = JSON.parse(reply.body) as JsonObject & Card & { tier: Tier };
  if (ask.type === "task_request") return ["task_response", { success: true, result }];
  // Their client waits for no `agent_card_response`, and takes this for either request.
  if (REQUEST_TYPES.get(ask.type) === "discover") {
    const skills = result.skills.map(capability);
    return ["capabilities", { name, skills, card_hash: result.cardHash }];
  }
  if (ask.type === "ping") return ["pong", {}];
  return atLeast(result.tier, ask.tier)
    ? ["trust_grant", { granted: true, granted_tier: rank(result.tier) }]
    : ["trust_deny", { granted: false, reason: "The request waits for the owner" }];
}

/** Undefined for what their protocol has no word for: acknowledgements and progress. */
export function toCoworker(
  ask: CoworkerAsk,
  reply: Reply,
  self: { name: string; address: string },
): string | undefined {
  const [type, payload] = translate(ask, reply, self.name) ?? [];
  if (type === undefined) return undefined;
  return JSON.stringify({
    protocol: "coworker",
    version: "1.0",
    type,
    payload,
    timestamp: new Date().toISOString(),
    ttl: TTL_SECONDS,
    correlation_id: ask.correlationId,
    sender_id: self.name,
    sender_wallet: self.address,
  });
}
