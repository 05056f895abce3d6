import { join, relative } from "node:path";
import { isWithin } from "@skapi/host/paths";
import type { Effect, Scope } from "@skapi/protocol/authority";

const KINDS: Partial<Record<Effect["operation"], keyof Scope>> = {
  read: "read",
  write: "write",
  fetch: "fetch",
  call: "skills",
};

export interface Places {
  taskDir: string;
  /** A skill's own folder, which it reads without declaring it. */
  folderOf(skill: string): string | undefined;
}

function entryFor({ operation, target, skill }: Effect, places: Places): string | undefined {
  if (operation === "call") return target;
  if (operation === "fetch") return target.replace(/[?#].*/s, "");
  const folder = places.folderOf(skill);
  if (folder !== undefined && isWithin(folder, target)) return undefined;
  const { taskDir } = places;
  return isWithin(taskDir, target) ? join("$task", relative(taskDir, target)) : target;
}

/** The narrowest authority that allows a trace, less the effects that no declaration can allow. */
export function coveringScope(trace: readonly Effect[], places: Places): Scope {
  const scope: Scope = { read: [], write: [], fetch: [], skills: [] };
  for (const effect of trace) {
    const kind = KINDS[effect.operation];
    const declarable = effect.verdict !== "halt" || effect.reason?.startsWith("outside authority");
    if (kind === undefined || !declarable) continue;
    const entry = entryFor(effect, places);
    if (entry !== undefined && !scope[kind].includes(entry)) scope[kind].push(entry);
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
