// What an admitted call is given before it runs: its files, its session so far, and its binding.

import type { Whose } from "@skapi/guard/ledger";
import type { Claims, GuardRecords } from "@skapi/guard/records";
import { isDiskFull } from "@skapi/host/files";
import type { Config } from "@skapi/host/home/config-schema";
import { messageOf } from "@skapi/protocol/errors";
import type { Result } from "@skapi/protocol/result";
import type { Skill } from "@skapi/skill/skill";
import { alongside, Binding, type Observer, type Occasion } from "@skapi/tools/binding";
import type { Stores } from "../../shared/files/stores.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Store } from "../../shared/store/store.ts";
import type { Okrs } from "../access/okrs.ts";
import { findingsChecks } from "@skapi/protocol/findings";
import type { Catalog } from "../catalog/catalog.ts";
import { type Hosted, type HostedCall, type Hosting, SessionFilesLost } from "../files/hosting.ts";
import { raiseAlert } from "../records/alerts.ts";
import { ALL_PEERS, type Ledgers } from "../records/ledgers.ts";
import type { Usage } from "../records/usage.ts";
import { countWithheld } from "../records/withheld.ts";
import type { ActiveCall, StopReason } from "../requests/call-queue.ts";
import { loggedSender, type Refusal } from "../requests/replies.ts";
import type { HostedSessions } from "../sessions/hosted.ts";
import type { Admission } from "./admit.ts";
import type { CallJournal } from "./journal.ts";
import { sessionSoFar } from "./turn.ts";

/** One call cannot flood the log. A verdict other than `allow` gets room beyond this. */
const MAX_TRACE = 200;
const MAX_CONSOLE_LINES = 100;

export interface StageParts {
  store: Store;
  ledgers: Pick<Ledgers, "read" | "write">;
  workspaces: {
    hosting: Pick<Hosting, "isFull" | "receive" | "empty">;
    stores: Pick<Stores, "scratch">;
  };
  sessions: HostedSessions;
  config: Config;
  catalog: Pick<Catalog, "surroundings" | "idOf" | "pluginMates">;
  okrs: Pick<Okrs, "folderOf">;
  ownerLog: Pick<OwnerLog, "record">;
  usage: Pick<Usage, "spentBudget">;
  toolServers: Binding["toolServers"];
}

export interface Staged {
  binding: Binding;
  /** Undefined if the call has no workspace. */
  hosted: Hosted | undefined;
}

function hostedCallOf({ head: { sender, header }, peer, stop }: ActiveCall): HostedCall {
  const { id, skill = "", workspace: offer = {} } = header;
  return { peer, sender, id, skill, offer, signal: stop.signal };
}

/** The files that an admitted call offers and its session holds, laid out. Undefined for none. */
export async function receiveFiles(
  { workspaces, sessions }: StageParts,
  call: ActiveCall,
  { admitted: { earlier, session, skill } }: Admission,
): Promise<Result<Hosted | undefined, Refusal>> {
  const guest = hostedCallOf(call);
  // The caller's card may be from before the shell was taken away.
  if (!skill.permitted.shell) guest.offer = { ...guest.offer, history: undefined };
  if ((guest.offer.sent ?? earlier?.changes) === undefined) return { ok: true, value: undefined };
  try {
    return { ok: true, value: await workspaces.hosting.receive(guest, earlier) };
  } catch (error) {
    if (error instanceof SessionFilesLost) {
      if (session) sessions.end(session.id);
      return { ok: false, error: { code: "NO_SESSION", reason: error.message } };
    }
    const { aborted, reason } = call.stop.signal as { aborted: boolean; reason: StopReason };
    const refusal: Refusal = aborted
      ? { code: reason, reason: "it ended before all its files had come" }
      : {
          code: isDiskFull(error) ? "NO_ROOM" : "TRANSFER_FAILED",
          reason: `its files: ${messageOf(error)}`,
        };
    return { ok: false, error: refusal };
  }
}

const claimsOf = new WeakMap<Peer, Claims<Skill>>();

/** What the home remembers for the leak guard, as one peer's calls see it. */
function guardRecords(parts: StageParts, peer: Peer): GuardRecords<Skill> {
  const { store, ledgers, catalog } = parts;
  const holder = (whose: Whose): string => (whose === "peer" ? peer.id : ALL_PEERS);
  const claims = claimsOf.get(peer) ?? new Map();
  claimsOf.set(peer, claims);
  return {
    claims,
    ledger: (skill, whose) => ledgers.read(catalog.idOf(skill), holder(whose)),
    kinLedgers: (skill, whose) =>
      catalog.pluginMates(skill).flatMap(({ id }) => ledgers.read(id, holder(whose)) ?? []),
    saveLedger: (skill, whose, bytes) => ledgers.write(catalog.idOf(skill), holder(whose), bytes),
    withheld: (skill, passage) => countWithheld(store, catalog.idOf(skill), passage),
    exhausted(skill, evidence) {
      const about = { peer: ALL_PEERS, skill: catalog.idOf(skill) };
      raiseAlert(store, { kind: "collusion", ...about, evidence, detail: {} });
    },
  };
}

function observerOf(parts: StageParts, call: ActiveCall, peer: Peer, skill: Skill): Observer {
  const id = parts.catalog.idOf(skill);
  let consoleLines = 0;
  return {
    onProgress(fraction) {
      // Whole percent: a number with more digits could carry text past the leak guard.
      if (Number.isFinite(fraction))
        call.progress = Math.round(100 * Math.min(1, Math.max(0, fraction))) / 100;
    },
    onEffect(effect) {
      const room = { allow: MAX_TRACE, widen: 2 * MAX_TRACE, halt: 3 * MAX_TRACE }[effect.verdict];
      if (call.trace.length < room) call.trace.push(effect);
    },
    spentBudget: () => parts.usage.spentBudget(peer, id, skill.configured.budget, "tokens"),
    onStep: () => void (call.steps = (call.steps ?? 0) + 1),
    onLog(reason, wanted = []) {
      if (++consoleLines > MAX_CONSOLE_LINES) return;
      parts.ownerLog.record({
        ...(wanted.length > 0 ? { event: "wanted", wanted } : { event: "console" }),
        ...loggedSender(call.head, peer),
        skill: skill.view.name,
        reason,
      });
    },
  };
}

/** For a caller that sent no files, and takes those that the skill makes. */
export function emptyWorkspace(
  parts: StageParts,
  call: ActiveCall,
  { admitted: { job } }: Admission,
): Hosted | undefined {
  const takesChanges = call.head.header.workspace !== undefined && job.terms.takesFiles;
  return takesChanges ? parts.workspaces.hosting.empty(hostedCallOf(call)) : undefined;
}

/** Fixes who calls what, in which OKR, among which other skills. No later change reaches it. */
export function stage(
  parts: StageParts,
  call: ActiveCall,
  admission: Admission,
  hosted: Hosted | undefined,
  journal: CallJournal | undefined,
  { purse, callersMachine }: Pick<Occasion, "purse" | "callersMachine">,
): Staged {
  const { skill, peer, recalled } = admission.admitted;
  const { surroundings } = parts.catalog;
  const nested = recalled?.skills.slice(1) ?? [];
  const binding = new Binding(
    skill,
    nested.length > 0 ? alongside(surroundings, nested) : surroundings,
    {
      config: parts.config,
      signal: call.stop.signal,
      deadline: () => call.endsAt,
      isPatient: true,
      journal: journal?.open(hosted),
      scratchPrefix: parts.workspaces.stores.scratch,
      taskDir: parts.okrs.folderOf(peer.standing),
      workspace: hosted?.folders,
      callersMachine,
      session: sessionSoFar(parts.sessions, admission, hosted?.carried),
      origins: call.head.header.origins,
      output: call.head.header.answer === undefined ? undefined : findingsChecks().output,
      records: guardRecords(parts, peer),
      purse,
      toolServers: parts.toolServers,
      observer: observerOf(parts, call, peer, skill),
    },
  );
  binding.guard.addCallerFiles(hosted?.callersFiles ?? []);
  return { binding, hosted };
}
