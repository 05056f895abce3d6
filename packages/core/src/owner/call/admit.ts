import type { Limits } from "@skapi/host/home/config-schema";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { covers, formatMoney, type Money } from "@skapi/protocol/money";
import type { Result } from "@skapi/protocol/result";
import { isPastLimits } from "@skapi/protocol/wire/files";
import { parsePayload } from "@skapi/protocol/wire/payload";
import { wordsIn } from "@skapi/protocol/wire/sessions";
import type { Skill } from "@skapi/skill/skill";
import { priceFor } from "../records/prices.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { roomFor } from "../../shared/files/stores.ts";
import type { Usage } from "../records/usage.ts";
import type { Store } from "../../shared/store/store.ts";
import { access } from "../../shared/peers/access.ts";
import { callsLeft } from "../../shared/peers/outlook.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { Peers } from "../../shared/peers/peers.ts";
import { takesFilesFrom } from "../requests/facts.ts";
import type { Refusal } from "../requests/replies.ts";
import { upgradeCaller } from "../../shared/upgrade.ts";
import { headOf, type Request, type RequestHead } from "../requests/requests.ts";
import { markShown, wasShown } from "../requests/shown.ts";
import type { HeldResult } from "../jobs/held-results.ts";
import { obstacleTo, type ObstacleParts } from "../jobs/obstacle.ts";
import { type HostedJob, jobPausedBy } from "../jobs/pauses.ts";
import type { HostedSession, HostedSessions } from "../sessions/hosted.ts";

export interface AdmitParts {
  config: { limits: Limits };
  store: Store;
  catalog: Pick<Catalog, "find">;
  peers: Pick<Peers, "inForce">;
  usage: Pick<Usage, "spentBudget">;
  sessions: Pick<HostedSessions, "find">;
}

/** Who is to get a result, and on what terms. */
export interface Entitlement {
  head: RequestHead;
  peer: Peer;
  skillId: string;
  /** As the call named it. */
  skillName: string;
  /** The caller's id for the call that ran, which a charge has. */
  call: string;
  /** The one that it goes on with after a pause. */
  job: HostedJob | undefined;
  /** The one that it is a later turn of. */
  session: HostedSession | undefined;
  /** Never more than the caller offered. */
  price: Money | undefined;
  /** With this one, if a grant limits their number. */
  callsLeft: number | null;
}

interface Admitted extends Entitlement {
  skill: Skill;
  input: JsonObject;
}

/** Proof that a call has passed every check. Only this file can make one: a copy is none. */
class Admission<What extends Entitlement = Admitted> {
  readonly #admitted: Readonly<What>;

  constructor(admitted: What) {
    this.#admitted = admitted;
  }

  get admitted(): Readonly<What> {
    return this.#admitted;
  }
}
export type { Admission };

function priceRefusal({ header, coworker }: Request, price: Money): Refusal {
  const { job, price: offered } = header;
  const costs = formatMoney(price);
  if (offered === undefined && job === undefined && coworker === undefined)
    return upgradeCaller(`accept a price of ${costs}`);
  const answer = offered ? `offered ${formatMoney(offered)}` : "has not accepted that";
  return { code: "PRICE_NOT_ACCEPTED", reason: `it costs ${costs}, and the caller ${answer}` };
}

/** Access first: every later answer would tell the peer that the skill exists. */
export function admit(parts: AdmitParts, request: Request, peer: Peer): Result<Admission, Refusal> {
  const no = (error: Refusal): Result<Admission, Refusal> => ({ ok: false, error });
  const { sender, header, body } = request;
  const { skill: name = "", version, hash } = header;

  const entry = parts.catalog.find(name);
  const verdict = entry && access(parts.peers.inForce(peer.standing), entry);
  if (entry?.skill === undefined || verdict?.open !== true) {
    const failure = !wasShown(parts.store, peer, name);
    return no({ code: "UNKNOWN_SKILL", reason: verdict?.why ?? "nonexistent", failure });
  }
  const { skill, id: skillId } = entry;
  // With the right hash, it has the name from a card.
  if (hash !== skill.view.hash) markShown(parts.store, peer, name);

  if (version !== undefined && version !== skill.view.version) {
    return no({ code: "VERSION_MISMATCH", reason: `asked for version ${version}` });
  }
  if (hash !== undefined && hash !== skill.view.hash) {
    return no({ code: "STALE_CARD", reason: "built for an older card" });
  }

  const id = header.session?.id;
  const holder = { sender, peer: peer.id, skill: skillId };
  const session =
    id !== undefined && skill.takesSessions ? parts.sessions.find(holder, id) : undefined;
  if (id !== undefined && session === undefined)
    return no({ code: "NO_SESSION", reason: "a session that is unknown, ended or another's" });

  const price = priceFor(parts.store, skillId, peer.id);
  if (price !== undefined && !covers(header.price, price)) return no(priceRefusal(request, price));

  const { sent, base } = header.workspace ?? {};
  if (sent !== undefined && !takesFilesFrom(skill, peer))
    return no({ code: "STALE_CARD", reason: "it offered files, which the skill does not take" });
  if ([sent, base].some((listed) => listed !== undefined && isPastLimits(listed)))
    return no({ code: "TOO_LARGE", reason: "a workspace past the limits", failure: true });
  if (roomFor(sent) + roomFor(base) > parts.config.limits.workspace_cache)
    return no({ code: "NO_ROOM", reason: "a workspace larger than limits.workspace_cache" });

  const parsed = parsePayload(body, parts.config.limits);
  if (!parsed.ok) return no({ ...parsed.error, failure: true });
  const checked = skill.input.check(parsed.value);
  const isWords = session && isJsonObject(parsed.value) && wordsIn(parsed.value) !== undefined;
  const input = !checked.ok && isWords ? parsed : checked;
  if (!input.ok) return no({ code: "INVALID_INPUT", reason: input.error, failure: true });

  const spent = parts.usage.spentBudget(peer, skillId, skill.configured.budget);
  if (spent !== undefined) return no({ code: "BUDGET_EXHAUSTED", reason: spent });
  const admission = new Admission<Admitted>({
    head: headOf(request),
    peer,
    skill,
    skillId,
    skillName: skill.view.name,
    call: header.job ?? header.id,
    job: session?.question ? jobPausedBy(parts.store, session.question) : undefined,
    input: input.value,
    session,
    price,
    callsLeft: callsLeft(peer.standing, entry),
  });
  return { ok: true, value: admission };
}

/** For the request that collects a held result, on the terms that its call was admitted on. */
export function readmit(
  parts: AdmitParts & ObstacleParts,
  head: RequestHead,
  { job, call, terms, heldAt, session: id }: HeldResult,
): Result<Admission<Entitlement>, Refusal> {
  const obstacle =
    head.sender === job.sender ? obstacleTo(parts, { job, terms, heldAt }) : "it is another's";
  if (obstacle !== undefined)
    return { ok: false, error: { code: "FORBIDDEN", reason: `a released result: ${obstacle}` } };
  const peer = parts.peers.ofSender(head.sender);
  const holder = { sender: head.sender, peer: peer.id, skill: job.skill };
  const session = id === null ? undefined : parts.sessions.find(holder, id);
  const { skillName, price, callsLeft: left } = terms;
  const entitled = { head, peer, skillId: job.skill, skillName, call, job, session, price };
  return { ok: true, value: new Admission({ ...entitled, callsLeft: left }) };
}
