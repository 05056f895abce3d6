import { permissionsOf } from "@skapi/client/words/authority";
import type { Authority, Effect } from "@skapi/protocol/authority";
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

export function effectLine({ operation, target, skill, depth, verdict, reason }: Effect): Line {
  const nesting = depth > 0 ? ` [${skill}, depth ${depth}]` : "";
  const detail = oneLine(`${target}${nesting}${reason === undefined ? "" : `: ${reason}`}`);
  const text = `    ${verdict.padEnd(6)}${operation.padEnd(6)}${detail}`;
  return verdict === "allow" ? text : styled(verdict === "halt" ? "red" : "yellow", text);
}
