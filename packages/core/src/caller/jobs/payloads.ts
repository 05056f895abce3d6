import { hash } from "node:crypto";
import type { Limits } from "@skapi/host/home/config-schema";
import type { LogEntry } from "@skapi/protocol/control/records";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import type { Result } from "@skapi/protocol/result";
import { compileSchema, type Schema } from "@skapi/protocol/schema/compile";
import { droppedKeys } from "@skapi/protocol/schema/dropped";
import { applyFields } from "@skapi/protocol/schema/fields";
import { shellWord } from "@skapi/protocol/shell";
import type { Outreach } from "@skapi/protocol/reach";
import type { SkillView } from "@skapi/protocol/view";
import { checkBesideContext } from "@skapi/protocol/wire/context";
import { formatPayload, parsePayload } from "@skapi/protocol/wire/payload";
import { wordsIn } from "@skapi/protocol/wire/sessions";
import type { CachedCard } from "../cards/cards.ts";
import { badReply } from "../exchanges/exchanges.ts";
import { unknownSkill } from "../cards/own-facts.ts";

const MAX_LOGGED_FIELDS = 64;

/** A call's input as the user gave it. It is kept so, since a newer card may read it differently. */
export interface GivenInput {
  input: JsonObject;
  inputText: string;
  fields: [string, string][];
}

/** What a call was built for. */
export type Contract = Pick<SkillView, "hash" | "inputSchema" | "outputSchema"> & {
  reach?: Outreach[];
};

export interface Built {
  input: JsonObject;
  body: string;
  /** Keys that the filter dropped: most likely a typing error. */
  ignored: string[];
}

function inputText(input: JsonObject, limits: Limits): string {
  const text = formatPayload(input, limits);
  if (text.ok) return text.value;
  throw new SkapiError("TOO_LARGE", `The input is ${text.error}, which is the limit. Send less.`);
}

export function givenInput(
  input: JsonObject,
  fields: GivenInput["fields"],
  limits: Limits,
): GivenInput {
  return { input, inputText: inputText(input, limits), fields };
}

export function formatGiven(given: GivenInput): string {
  return `${given.inputText}\n${JSON.stringify(given.fields)}`;
}

export function parseGiven(stored: string): GivenInput {
  const [text = "", fields = ""] = stored.split("\n");
  return {
    input: JSON.parse(text) as JsonObject,
    inputText: text,
    fields: JSON.parse(fields) as GivenInput["fields"],
  };
}

/** By the object in a cached card, which spares each call the vetting. */
const compiledSchemas = new WeakMap<JsonObject, Result<Schema>>();

function check(schema: JsonObject, value: JsonObject): Result<JsonObject> {
  const compiled = compiledSchemas.get(schema) ?? compileSchema(schema);
  compiledSchemas.set(schema, compiled);
  return compiled.ok ? compiled.value.check(value) : compiled;
}

interface Target {
  peer: PeerName;
  schema: JsonObject | undefined;
  /** Filter and validate by the schema. Otherwise it only gives the fields their types. */
  strict: boolean;
  /** A later turn of a session may be words alone, whatever the schema. */
  isLaterTurn: boolean;
}

function invalidInput(given: GivenInput, { peer, schema }: Target, cause: string): SkapiError {
  const declared = schema?.["properties"];
  const keys = [...Object.keys(given.input), ...given.fields.map(([key]) => key)];
  const stray = isJsonObject(declared) && keys.find((key) => !Object.hasOwn(declared, key));
  const hint = stray ? `, and it has no input called ${stray}` : "";
  return new SkapiError(
    "INVALID_INPUT",
    `The input does not match the skill's schema: ${cause}${hint}. Nothing was sent. ` +
      `See what it takes with: skapi discover ${shellWord(peer.name)}`,
  );
}

export function missesNewSchema(peer: PeerName): SkapiError {
  return new SkapiError(
    "INVALID_INPUT",
    "The input does not match the skill's schema, which has changed. Nothing was sent. " +
      `See how, and accept the change, with: skapi discover ${shellWord(peer.name)}`,
  );
}

/** The input as it will be sent. */
export function build(given: GivenInput, target: Target, limits: Limits): Built {
  const { schema, strict } = target;
  const { input, fields } = given;
  const typed: Result<JsonObject> =
    fields.length > 0 ? applyFields(schema, input, fields) : { ok: true, value: input };
  const checked =
    typed.ok && strict && schema
      ? checkBesideContext(typed.value, (rest) => check(schema, rest))
      : typed;
  if (!checked.ok) {
    const plain = { ...input, ...Object.fromEntries(fields) };
    if (!target.isLaterTurn || fields.length > 1 || wordsIn(plain) === undefined)
      throw invalidInput(given, target, checked.error);
    return { ignored: [], input: plain, body: inputText(plain, limits) };
  }
  return {
    ignored: typed.ok ? droppedKeys(typed.value, checked.value) : [],
    input: checked.value,
    body: checked.value === input ? given.inputText : inputText(checked.value, limits),
  };
}

/** The view to call, or the error that the owner would have answered with. */
export function viewFor(
  card: CachedCard,
  peer: PeerName,
  skill: string,
  version: string | undefined,
): SkillView {
  const view = card.views.find(({ name }) => name === skill);
  if (view === undefined) {
    const refused = card.refused.find((entry) => entry.skill === skill);
    throw refused
      ? badReply(peer, `a skill that is unsafe to use: ${refused.reason}`)
      : unknownSkill(card, peer, skill);
  }
  if (version === undefined || version === view.version) return view;
  throw new SkapiError(
    "VERSION_MISMATCH",
    `${peer.name} has version ${view.version} of this skill, not ${version}. Nothing was sent.`,
  );
}

/** An output is held to the schema that was discovered, whatever its owner claims to have checked. */
export function readOutput(
  { body, bytes }: { body: string; bytes: number },
  contract: Contract | undefined,
  peer: PeerName,
  limits: Limits,
): { output: JsonObject; text: string } {
  if (bytes > limits.payload) throw badReply(peer, "an output past the size limit");
  const parsed = parsePayload(body, limits);
  if (!parsed.ok) throw badReply(peer, `an output that is ${parsed.error.reason}`);
  const output = contract ? check(contract.outputSchema, parsed.value) : parsed;
  if (!output.ok) throw badReply(peer, `an output that misses its own schema: ${output.error}`);
  return {
    output: output.value,
    text: output.value === parsed.value ? body : JSON.stringify(output.value),
  };
}

/** What left the building, without keeping it. A text's digest is that of the file it came from. */
export function describeFields(input: JsonObject): NonNullable<LogEntry["fields"]> {
  return Object.entries(input)
    .slice(0, MAX_LOGGED_FIELDS)
    .map(([name, value]) => {
      const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
      return {
        name: name.slice(0, 128),
        bytes: Buffer.byteLength(text),
        sha256: hash("sha256", text),
      };
    });
}
