import type { Config } from "@skapi/host/home/config-schema";
import { Binding, type Observer, type Terms } from "@skapi/tools/binding";
import type { Skill } from "@skapi/skill/skill";
import type { Catalog } from "../catalog/catalog.ts";
import type { OwnerLog } from "../../shared/records/owner-log.ts";
import type { Usage } from "../records/usage.ts";
import type { Okrs } from "../access/okrs.ts";
import type { Peer } from "../../shared/peers/peer.ts";
import type { ActiveCall } from "../requests/call-queue.ts";
import { type GuardRecordParts, guardRecords } from "./guard-records.ts";
import { loggedSender } from "../requests/replies.ts";

/** One call cannot flood the log. A verdict other than `allow` gets room beyond this. */
const MAX_TRACE = 200;
const MAX_CONSOLE_LINES = 100;

export interface BindParts extends GuardRecordParts {
  config: Config;
  catalog: Pick<Catalog, "surroundings" | "idOf">;
  okrs: Pick<Okrs, "folderOf">;
  ownerLog: Pick<OwnerLog, "record">;
  usage: Pick<Usage, "add">;
}

function observerOf(parts: BindParts, call: ActiveCall, peer: Peer, skill: Skill): Observer {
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
    onTokens({ input, output, cached }) {
      parts.usage.add(peer.id, id, { tokensIn: input, tokensOut: output, tokensCached: cached });
    },
    onStep: () => void (call.steps = (call.steps ?? 0) + 1),
    onLog(reason) {
      if (++consoleLines > MAX_CONSOLE_LINES) return;
      parts.ownerLog.record({
        event: "console",
        ...loggedSender(call.head, peer),
        skill: skill.view.name,
        reason,
      });
    },
  };
}

/** Fixes who calls what, in which OKR, among which other skills. No later change reaches it. */
export function bind(
  parts: BindParts,
  call: ActiveCall,
  peer: Peer,
  skill: Skill,
  given: Pick<Terms, "workspace" | "session">,
): Binding {
  return new Binding(skill, parts.catalog.surroundings, {
    config: parts.config,
    signal: call.stop.signal,
    deadline: call.head.deadline,
    taskDir: parts.okrs.folderOf(peer.standing),
    ...given,
    origins: call.head.header.origins,
    records: guardRecords(parts, peer),
    observer: observerOf(parts, call, peer, skill),
  });
}
