import type { Binding, Skill } from "@skapi/skills/skill";
import type { Core } from "../core.ts";
import type { Peer } from "../trust/peers.ts";
import type { ActiveCall } from "./call-queue.ts";
import { loggedSender } from "./replies.ts";

/** One call cannot flood the log. A verdict other than `allow` gets room beyond this. */
const MAX_TRACE = 200;
const MAX_CONSOLE_LINES = 100;

/** Fixes who calls what, in which OKR, among which other skills. No later change reaches it. */
export function bind(core: Core, call: ActiveCall, peer: Peer, skill: Skill): Binding {
  const { name } = skill.view;
  let consoleLines = 0;
  return {
    skill,
    config: core.config,
    taskDir: core.okrs.byId(peer.standing.okr)?.dir ?? undefined,
    origins: call.head.header.origins ?? {},
    served: core.catalog.served,
    reserved: core.catalog.reserved,
    roots: core.catalog.roots,
    signal: call.stop.signal,
    onProgress(fraction) {
      // Whole percent: a number with more digits could carry text past the leak guard.
      if (Number.isFinite(fraction))
        call.progress = Math.round(100 * Math.min(1, Math.max(0, fraction))) / 100;
    },
    onEffect(effect) {
      const room = { allow: MAX_TRACE, widen: 2 * MAX_TRACE, halt: 3 * MAX_TRACE }[effect.verdict];
      if (call.trace.length < room) call.trace.push(effect);
    },
    onTokens({ input, output }) {
      core.usage.add(peer.id, name, { tokensIn: input, tokensOut: output });
    },
    onLog(reason) {
      if (++consoleLines > MAX_CONSOLE_LINES) return;
      core.audit.record({
        event: "console",
        ...loggedSender(call.head, peer),
        skill: name,
        reason,
      });
    },
  };
}
