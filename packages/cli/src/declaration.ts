import { join, relative } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { Effect, Scope } from "@skapi/protocol/authority";

const KINDS: Partial<Record<Effect["operation"], keyof Scope>> = {
  read: "read",
  write: "write",
  fetch: "fetch",
  call: "skills",
};

function entryFor({ operation, target }: Effect, taskDir: string): string {
  if (operation === "call") return target;
  if (operation === "fetch") return target.replace(/[?#].*/s, "");
  return isWithin(taskDir, target) ? join("$task", relative(taskDir, target)) : target;
}

/** The narrowest authority that allows these effects, each of which rests on a declaration. */
export function coveringScope(effects: readonly Effect[], taskDir: string): Scope {
  const scope: Scope = { read: [], write: [], fetch: [], skills: [] };
  for (const effect of effects) {
    const [kind, entry] = [KINDS[effect.operation], entryFor(effect, taskDir)];
    if (kind !== undefined && !scope[kind].includes(entry)) scope[kind].push(entry);
  }
  return scope;
}

/** YAML to paste into the front matter. Empty when nothing needs declaring. */
export function declarationLines(scope: Scope): string[] {
  const lines = Object.entries({ ...scope })
    .filter(([, entries]) => entries.length > 0)
    .map(
      ([kind, entries]) =>
        `    ${kind}: [${entries.map((entry) => JSON.stringify(entry)).join(", ")}]`,
    );
  return lines.length === 0 ? [] : ["skapi:", "  authority:", ...lines];
}
