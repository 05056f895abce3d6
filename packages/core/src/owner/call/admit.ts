import type { Limits } from "@skapi/host/home/config-schema";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { findingsChecks } from "@skapi/protocol/findings";
import { checkBesideContext } from "@skapi/protocol/wire/context";
import { covers, formatMoney, type Money } from "@skapi/protocol/money";
import type { Result } from "@skapi/protocol/result";
import { isPastLimits } from "@skapi/protocol/wire/files";
import { parsePayload } from "@skapi/protocol/wire/payload";
import { wordsIn } from "@skapi/protocol/wire/sessions";
import { outreachOf } from "@skapi/skill/permissions";
import type { Skill } from "@skapi/skill/skill";
import type { Costs } from "../costs/costs.ts";
import { priceFor } from "../records/prices.ts";
import type { SessionFiles } from "../files/hosting.ts";
import { roomFor } from "../../shared/files/stores.ts";
import type { Usage } from "../records/usage.ts";
import type { Store } from "../../shared/store/store.ts";
import { access } from "../../shared/peers/access.ts";
import { callsLeft, closesAt } from "../../shared/peers/outlook.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import { asksForCommands, givesFindings, takesContext, takesFilesFrom } from "../requests/facts.ts";
import type { Refusal } from "../requests/replies.ts";
import { upgradeCaller } from "../../shared/upgrade.ts";
import { headOf, type Request, type RequestHead } from "../requests/requests.ts";
import { markShown, wasShown } from "../requests/shown.ts";
import type { HeldResult } from "../jobs/held-results.ts";
import { obstacleTo, type ObstacleParts } from "../jobs/obstacle.ts";
import { type HostedJob, newHostedId } from "../jobs/pauses.ts";
import type { HostedSession, HostedSessions } from "../sessions/hosted.ts";
import { chargeSoFar, priceDue } from "./charge.ts";
import { offerDigests, type Recalled } from "./recall.ts";
import type { StoredCall } from "../jobs/journals.ts";

export interface AdmitParts extends ObstacleParts {
  config: { limits: Limits };
  store: Store;
  usage: Pick<Usage, "spentBudget">;
  costs: Pick<Costs, "refusal">;
  sessions: Pick<HostedSessions, "find" | "handover">;
}

/** Who is to get a result, and on what terms. */
export interface Entitlement {
  head: RequestHead;
  peer: Peer;
  skillId: string;
  /** As the call named it. */
  skillName: string;
  version: string;
  /** The caller's id for the call that ran, which a charge has. */
  call: string;
  /** The one that it begins, or goes on with. */
  job: HostedJob;
  /** The one that it is a later turn of. */
  session: HostedSession | undefined;
  /** What it pays if it gives work. Never more than the caller offered. */
  price: Money | undefined;
}

interface Admitted extends Entitlement {
  skill: Skill;
  input: JsonObject;
  /** What earlier turns have made of the files that it offers. */
  earlier: SessionFiles | undefined;
  /** Undefined if it begins its job. */
  recalled: Recalled | undefined;
}

/** Proof that a call has passed every check. Only this file can make one: a copy is none. */
class Admission<What extends Entitlement = Admitted> {
  #admitted: Readonly<What>;

  constructor(admitted: What) {
    this.#admitted = admitted;
  }

  get admitted(): Readonly<What> {
    return this.#admitted;
  }

  /** Its first work has left with a command, so nothing more is due. */
  noteCharged(): void {
    const { job, call } = this.#admitted;
    this.#admitted = { ...this.#admitted, price: undefined, job: { ...job, chargedAs: call } };
  }
}
export type { Admission };

export function priceRefusal({ header, coworker }: RequestHead, price: Money): Refusal {
  const { job, price: offered } = header;
  const costs = formatMoney(price);
  if (offered === undefined && job === undefined && coworker === undefined)
    return upgradeCaller(`accept a price of ${costs}`);
  const answer = offered ? `offered ${formatMoney(offered)}` : "has not accepted that";
  return { code: "PRICE_NOT_ACCEPTED", reason: `it costs ${costs}, and the caller ${answer}` };
}

function no(error: Refusal): Result<never, Refusal> {
  return { ok: false, error };
}

/** Access first: every later answer would tell the peer that the skill exists. */
export function beginJob(
  parts: AdmitParts,
  { sender, header }: RequestHead,
  peer: Peer,
): Result<{ skill: Skill; job: HostedJob }, Refusal> {
  const { skill: name = "" } = header;
  const entry = parts.catalog.find(name);
  const verdict = entry && access(parts.peers.inForce(peer.standing), entry);
  if (entry?.skill === undefined || verdict?.open !== true) {
    const failure = !wasShown(parts.store, peer, name);
    return no({ code: "UNKNOWN_SKILL", reason: verdict?.why ?? "nonexistent", failure });
  }
  const { skill, id, hidden, minTier } = entry;
  // With the right hash, it has the name from a card.
  if (header.hash !== skill.view.hash) markShown(parts.store, peer, name);
  const left = callsLeft(peer.standing, entry);
  const terms = {
    hidden,
    minTier,
    admittedAt: Date.now(),
    price: priceFor(parts.store, id, peer.id),
    callsLeft: left,
    until: left === null ? null : closesAt(peer.standing, entry),
    takesFiles: takesFilesFrom(skill, peer),
    key: header.key,
  };
  const job = {
    id: newHostedId(),
    name: header.job ?? header.id,
    sender,
    peer: peer.id,
    skill: id,
  };
  return { ok: true, value: { skill, job: { ...job, chargedAs: null, questions: 0, terms } } };
}

function goOnWithJob(
  parts: AdmitParts,
  { job, skills }: Recalled,
): Result<{ skill: Skill; job: HostedJob }, Refusal> {
  const obstacle = obstacleTo(parts, job);
  if (obstacle !== undefined)
    return no({ code: "FORBIDDEN", reason: `its job cannot go on, since ${obstacle}` });
  const entry = parts.catalog.find(parts.catalog.nameOf(job.skill));
  const skill = skills[0] ?? (entry?.state === "served" ? entry.skill : undefined);
  return skill
    ? { ok: true, value: { skill, job } }
    : no({ code: "UNKNOWN_SKILL", reason: entry?.state ?? "nonexistent" });
}

type Asked = Pick<Admitted, "session" | "price" | "input" | "earlier">;

/** A call that is taken up again has nothing new to ask. */
function askedBefore(
  parts: AdmitParts,
  request: Request,
  peer: Peer,
  job: HostedJob,
  last: StoredCall,
  isRecovered: boolean,
): Result<Asked, Refusal> {
  const { sender, header } = request;
  if (offerDigests(request) !== last.offered)
    return no({ code: "BAD_REQUEST", reason: "it would resume a job with other files" });
  const id = header.session?.id;
  const holder = { sender, peer: peer.id, skill: job.skill };
  const session = id === undefined ? undefined : parts.sessions.find(holder, id);
  const price = isRecovered ? last.price : priceDue(parts.store, job, header.price);
  if (price !== undefined && !covers(header.price, price)) return no(priceRefusal(request, price));
  return { ok: true, value: { session, price, input: last.input, earlier: last.earlier } };
}

function askedNow(
  parts: AdmitParts,
  request: Request,
  peer: Peer,
  job: HostedJob,
  skill: Skill,
): Result<Asked, Refusal> {
  const { sender, header, body } = request;
  if (header.key !== undefined && header.session !== undefined)
    return no({ code: "BAD_REQUEST", reason: "a key in a session" });
  if (outreachOf(skill).some((name) => header.reach?.includes(name) === false))
    return no({ code: "STALE_CARD", reason: "its caller has not accepted all that it reaches" });
  const id = header.session?.id;
  const holder = { sender, peer: peer.id, skill: job.skill };
  const session =
    id !== undefined && skill.takesSessions ? parts.sessions.find(holder, id) : undefined;
  if (id !== undefined && session === undefined)
    return no({ code: "NO_SESSION", reason: "a session that is unknown, ended or another's" });

  const price = priceDue(parts.store, job, header.price);
  if (price !== undefined && !covers(header.price, price)) return no(priceRefusal(request, price));

  const { sent, base, history } = header.workspace ?? {};
  if (sent !== undefined && !(job.terms.takesFiles && skill.takesWorkspace))
    return no({ code: "STALE_CARD", reason: "it offered files, which the skill does not take" });
  if (header.commands !== undefined && !asksForCommands(skill, sent !== undefined))
    return no({ code: "STALE_CARD", reason: "it named commands, which the skill cannot use" });
  if ([sent, base, history].some((listed) => listed !== undefined && isPastLimits(listed)))
    return no({ code: "TOO_LARGE", reason: "a workspace past the limits", failure: true });
  if (roomFor(sent) + roomFor(base) + roomFor(history) > parts.config.limits.workspace_cache)
    return no({ code: "NO_ROOM", reason: "a workspace larger than limits.workspace_cache" });

  const parsed = parsePayload(body, parts.config.limits);
  if (!parsed.ok) return no({ ...parsed.error, failure: true });
  const schema = header.answer === undefined ? skill.input : findingsChecks().input;
  const checked = takesContext(skill, job.terms.takesFiles)
    ? checkBesideContext(parsed.value, (rest) => schema.check(rest))
    : schema.check(parsed.value);
  const isWords = session && isJsonObject(parsed.value) && wordsIn(parsed.value) !== undefined;
  const input = !checked.ok && isWords ? parsed : checked;
  if (!input.ok) return no({ code: "INVALID_INPUT", reason: input.error, failure: true });
  const earlier = header.workspace && session && parts.sessions.handover(session).files;
  return { ok: true, value: { session, price, input: input.value, earlier } };
}

/** `recalled` is the job that it goes on with, if it does. */
export function admit(
  parts: AdmitParts,
  request: Request,
  peer: Peer,
  recalled?: Recalled,
): Result<Admission, Refusal> {
  const { version, hash, resumes, job: name, id } = request.header;
  if (resumes !== undefined && recalled === undefined)
    return no({ code: "NO_SESSION", reason: "a job to resume that is unknown, over or another's" });
  const found = recalled ? goOnWithJob(parts, recalled) : beginJob(parts, request, peer);
  if (!found.ok) return found;
  const { skill, job } = found.value;

  // A job ends on the version that it began with, whatever the card says by now.
  if (!recalled?.skills.length) {
    if (version !== undefined && version !== skill.view.version)
      return no({ code: "VERSION_MISMATCH", reason: `asked for version ${version}` });
    if (hash !== undefined && hash !== skill.view.hash)
      return no({ code: "STALE_CARD", reason: "built for an older card" });
  }
  const { answer, workspace } = request.header;
  if (workspace?.hasHistory && skill.permitted.shell && recalled === undefined)
    return no({ code: "STALE_CARD", reason: "it kept back a history, which the skill now takes" });
  if (
    answer !== undefined &&
    !(answer === "findings" && givesFindings(skill, job.terms.takesFiles))
  )
    return no({
      code: "STALE_CARD",
      reason: "it asked for an answer that the skill does not give",
    });
  const asked = recalled?.last
    ? askedBefore(parts, request, peer, job, recalled.last, recalled.how === "recovered")
    : askedNow(parts, request, peer, job, skill);
  if (!asked.ok) return asked;

  const spent =
    recalled?.how === "recovered"
      ? undefined
      : (parts.usage.spentBudget(peer, job.skill, skill.configured.budget) ??
        parts.costs.refusal(peer, {
          isNew: !recalled,
          asksModel: skill.runner.type === "prompt",
          isPriced: asked.value.price !== undefined,
        }));
  if (spent !== undefined) return no({ code: "BUDGET_EXHAUSTED", reason: spent });
  const admission = new Admission<Admitted>({
    ...asked.value,
    head: headOf(request),
    peer,
    skill,
    skillId: job.skill,
    skillName: skill.view.name,
    version: skill.view.version,
    call: name ?? id,
    job,
    recalled,
  });
  if (recalled?.how === "recovered" && chargeSoFar(parts.store, job, name ?? id))
    admission.noteCharged();
  return { ok: true, value: admission };
}

/** For the request that collects a held result, on the terms that its call was admitted on. */
export function readmit(
  parts: AdmitParts,
  head: RequestHead,
  { job, call, terms, session: id }: HeldResult,
): Result<Admission<Entitlement>, Refusal> {
  const obstacle = head.sender === job.sender ? obstacleTo(parts, job) : "it is another's";
  if (obstacle !== undefined)
    return { ok: false, error: { code: "FORBIDDEN", reason: `a released result: ${obstacle}` } };
  const peer = parts.peers.ofSender(head.sender);
  const holder = { sender: head.sender, peer: peer.id, skill: job.skill };
  const session = id === null ? undefined : parts.sessions.find(holder, id);
  const { skillName, version, price } = terms;
  const entitled = {
    head,
    peer,
    skillId: job.skill,
    skillName,
    version,
    call,
    job,
    session,
    price,
  };
  return { ok: true, value: new Admission(entitled) };
}

/** For a call that is given what another has made of its key's job. Only a disowned charge is due again. */
export function admitRepeat(
  parts: AdmitParts,
  head: RequestHead,
  made: HostedJob,
): Result<Admission<Entitlement>, Refusal> {
  const { sender, header } = head;
  const job = { ...made, sender };
  const obstacle = obstacleTo(parts, job);
  if (obstacle !== undefined)
    return no({ code: "FORBIDDEN", reason: `its key's job: ${obstacle}` });
  const price = job.chargedAs === null ? undefined : priceDue(parts.store, job, header.price);
  if (price !== undefined && !covers(header.price, price)) return no(priceRefusal(head, price));
  const skillName = parts.catalog.nameOf(job.skill);
  const entitled = {
    head,
    peer: parts.peers.ofSender(sender),
    skillId: job.skill,
    skillName,
    version: parts.catalog.find(skillName)?.skill?.view.version ?? "",
    call: header.job ?? header.id,
    job,
    session: undefined,
    price,
  };
  return { ok: true, value: new Admission(entitled) };
}
