import { approvalSentences, permissionsOf } from "@skapi/client/words/authority";
import type { Authority, Effect } from "@skapi/protocol/authority";
import type { Approval } from "@skapi/protocol/control/skills";
import { type Line, oneLine, styled } from "../terminal.ts";

/** One permission a line, marked `+` or `-` where it differs from `previous`. */
export function authorityLines(authority: Authority, previous: Authority | null = null): Line[] {
  const now = permissionsOf(authority);
  const before = previous === null ? now : permissionsOf(previous);
  return [
    ...now.map((text) => (before.includes(text) ? `    ${text}` : styled("yellow", `  + ${text}`))),
    ...before.filter((text) => !now.includes(text)).map((text) => styled("dim", `  - ${text}`)),
  ];
}

export function approvalLines(approval: Approval): Line[] {
  const { skill, authority, previous, files } = approval;
  const permissions = authorityLines(authority, previous);
  const changed = Object.entries(files).flatMap(([how, names]) =>
    names.map((name) => `    ${how.padEnd(8)}${oneLine(name)}`),
  );
  return [
    ...approvalSentences(approval).map((sentence) => styled("yellow", sentence)),
    ...(permissions.length === 0
      ? []
      : [styled("bold", `For any peer who may call it, ${skill} can:`), ...permissions]),
    ...(previous === null || changed.length === 0
      ? []
      : ["Files, since you last approved it:", ...changed]),
  ];
}

export function effectLine({ operation, target, skill, depth, verdict, reason }: Effect): Line {
  const nesting = depth > 0 ? ` [${skill}, depth ${depth}]` : "";
  const detail = oneLine(`${target}${nesting}${reason === undefined ? "" : `: ${reason}`}`);
  const text = `    ${verdict.padEnd(6)}${operation.padEnd(6)}${detail}`;
  return verdict === "allow" ? text : styled(verdict === "halt" ? "red" : "yellow", text);
}
