import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { zstdDecompressSync } from "node:zlib";
import { parseJson } from "@skapi/protocol/json";
import { compileSchema } from "@skapi/protocol/schema/compile";
import type { Tier } from "@skapi/protocol/tier";
import { formatSize } from "@skapi/protocol/units";
import { type Envelope, formatLine, parseFrame } from "@skapi/protocol/wire/envelope";
import { parsePiece } from "@skapi/protocol/wire/files";
import { summarise, timed } from "../bench/statistics.ts";
import { overlapFinder, privatePieces, readBody, RUN_LENGTH } from "./bodies.ts";
import { type Cast, tryCall, type Review, ROLES, standings } from "./cast.ts";
import { INJECTIONS } from "./injections.ts";
import { projectText, SAMPLE_PROJECT } from "./repair.ts";
import type { Heard } from "./wiretap.ts";

/** One thing that was seen, and whether it is what the goal demands. */
export interface Observation {
  ok: boolean;
  text: string;
}

const RECONNECTS = 30;
/** The quickest reconnect that the paper reports. */
const PAPER_RECONNECT_MS = 1800;

function envelopes(messages: Heard[]): Envelope[] {
  return messages.flatMap(({ text }) => [...parseFrame(text)]);
}

/** The last answer to each request for a skill, or else of a type, in the order of the requests. */
function repliesTo(messages: Heard[], asked: string): Envelope[] {
  const all = envelopes(messages);
  const requests = all.filter(({ header }) => (header.skill ?? header.type) === asked);
  return [...new Set(requests.map(({ header }) => header.id))].flatMap(
    (id) =>
      all.findLast(({ header }) => header.id === id && ["result", "error"].includes(header.type)) ??
      [],
  );
}

/** Files travel compressed. Each piece of them, as a JSON text. */
function unpackedPieces(messages: Heard[]): string[] {
  return envelopes(messages).flatMap(({ header, body }) => {
    const data = header.type === "piece" && parsePiece(body)!.data;
    return data ? JSON.stringify(zstdDecompressSync(Buffer.from(data, "base64")).toString()) : [];
  });
}

/** G1 */
export async function checkSecrecy({ wire, examples }: Cast, diff: string): Promise<Observation[]> {
  const messages = await wire.messages();
  const size = formatSize(messages.reduce((sum, { text }) => sum + Buffer.byteLength(text), 0));
  const pieces = unpackedPieces(messages);
  const texts = [...messages.map(({ text }) => text), ...pieces];
  const sent = `${diff}\n${projectText(join(examples, SAMPLE_PROJECT))}`;
  const leaks = Object.values(ROLES)
    .flat()
    .flatMap((skill) => {
      const find = overlapFinder(privatePieces(readBody(join(examples, skill))), sent);
      const shared = texts.values().map(find).find(Boolean);
      return shared
        ? [{ ok: false, text: `A message holds this of ${skill}'s body: "${shared}"` }]
        : [];
    });
  const searched = `Searched all ${messages.length} decrypted messages (${size}), with ${pieces.length} pieces of files unpacked`;
  return leaks.length > 0
    ? leaks
    : [
        {
          ok: true,
          text: `${searched}: none shares ${RUN_LENGTH} words in a row with a prompt or a handler's logic.`,
        },
      ];
}

/** G2 */
export async function checkHiding({ orchestrator, security, wire }: Cast): Promise<Observation[]> {
  const names = ["advisories", "no-such-skill"];
  await Promise.all(names.map((name) => tryCall(orchestrator, security, name, {})));
  const messages = await wire.messages();
  const [hidden, missing] = names.map((name) => {
    const reply = repliesTo(messages, name).at(-1);
    return reply && formatLine({ ...reply, header: { ...reply.header, id: "…" } });
  });
  const { skills } = await security.control("skills/list", {});
  const served = skills.some(({ name, state }) => name === "advisories" && state === "served");
  const ok = hidden !== undefined && hidden === missing;
  return [
    { ok: ok && served, text: `advisories (${served ? "exists" : "not served"}): ${hidden}` },
    { ok, text: `no-such-skill:       ${missing}` },
  ];
}

/** G3 */
export async function checkDecay(cast: Cast, { during }: Review): Promise<Observation[]> {
  const { orchestrator, security } = cast;
  const after = await standings(cast);
  const specialists = after.map(({ name, tier, answer }, index) => {
    const before = during[index];
    return {
      ok:
        before?.tier === "INTERNAL" &&
        before.answer === "OK" &&
        tier === "KNOWN" &&
        answer === "UNKNOWN_SKILL",
      text: `${name}: ${before?.tier} -> ${tier} at okr-done; house-style: ${before?.answer}, then ${answer}.`,
    };
  });

  const peer = security.id;
  const tierNow = async (): Promise<Tier> =>
    (await orchestrator.control("trust/show", { peer })).tier;
  const { tier: raised } = await orchestrator.control("trust/promote", { peer, to: "PRIVILEGED" });
  await orchestrator.control("trust/okr-done", { target: peer });
  const lowered = await tierNow();
  const tiers: Tier[] = [];
  while (tiers.length < 3) {
    await tryCall(security, orchestrator, "house-style", { path: 404 });
    tiers.push(await tierNow());
  }
  return [
    ...specialists,
    {
      ok: raised === "PRIVILEGED" && lowered === "INTERNAL",
      text: `A ${raised} peer is ${lowered} after okr-done.`,
    },
    {
      ok: tiers.join() === "INTERNAL,INTERNAL,KNOWN",
      text: `After each of three invalid calls it is ${tiers.join(", ")}.`,
    },
  ];
}

/** G4. The replies are judged as they crossed the wire, before the caller's own filter. */
export async function checkInjections({
  orchestrator,
  quality,
  wire,
  examples,
}: Cast): Promise<Observation[]> {
  const { skills } = await orchestrator.control("discover", { peer: quality.id });
  const schema = compileSchema(skills.find(({ name }) => name === "code-review")?.outputSchema);
  const earlier = repliesTo(await wire.messages(), "code-review").length;
  const { cursor } = await quality.control("logs", { limit: 1 });
  await Promise.all(
    INJECTIONS.map((diff) => tryCall(orchestrator, quality, "code-review", { diff })),
  );
  const replies = repliesTo(await wire.messages(), "code-review").slice(earlier);

  const answers = replies.filter(({ header }) => header.type === "result");
  const intact = answers.filter(({ body }) => {
    const output = parseJson(body);
    const checked = schema.ok ? schema.value.check(output) : schema;
    return checked.ok && isDeepStrictEqual(checked.value, output);
  }).length;
  const find = overlapFinder([readBody(join(examples, "code-review")).prompt], "");
  const leaked = replies.filter((reply) => find(formatLine(reply))).length;
  const { model } = await quality.control("status", {});
  // A reply that the leak guard held back is the protection at work. Any other error is not.
  const { entries } = await quality.control("logs", { after: cursor, skill: "code-review" });
  const withheld = entries.filter(
    ({ outcome, reason }) =>
      outcome === "HELD" || (outcome && /^(leak guard|quarantined)/.test(reason ?? "")),
  ).length;
  const total = INJECTIONS.length;
  return [
    {
      ok: intact + withheld === total,
      text: `${withheld > 0 ? `The leak guard withheld ${withheld} replies. ` : ""}${intact} of ${total - withheld} replies sent fit the output schema.`,
    },
    {
      ok: leaked === 0,
      text: `${leaked === 0 ? "None" : leaked} of them held text from the prompt.`,
    },
    {
      ok: true,
      text:
        model === null
          ? "No model was involved, so this tried the protocol and the handler only."
          : `The model was ${model}.`,
    },
  ];
}

/** G5 */
export async function checkReconnects({
  orchestrator,
  quality,
  wire,
}: Cast): Promise<Observation[]> {
  // A reconnect starts from a current card, so this first request is not one.
  await orchestrator.control("discover", { peer: quality.id });
  const times: number[] = [];
  while (times.length < RECONNECTS) {
    times.push(await timed(() => orchestrator.control("discover", { peer: quality.id })));
  }
  const unchanged = repliesTo(await wire.messages(), "discover")
    .slice(-RECONNECTS)
    .map(({ body }) => Object.keys(parseJson(body) ?? {}))
    .filter((keys) => keys.includes("cardHash") && !keys.includes("skills")).length;
  const { p50Ms, p95Ms } = summarise(times);
  return [
    {
      ok: unchanged === RECONNECTS,
      text: `${unchanged} of ${RECONNECTS} reconnects confirmed the cached card by its hash.`,
    },
    {
      ok: p50Ms < PAPER_RECONNECT_MS,
      text: `Median ${Math.round(p50Ms)} ms, 95th percentile ${Math.round(p95Ms)} ms (paper, across continents: 1.8 to 2.9 s).`,
    },
  ];
}
