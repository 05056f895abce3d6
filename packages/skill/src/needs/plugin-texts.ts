import { posix } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import { type InPlugin, isPluginsFile, pathInPlugin } from "../plugin.ts";
import type { SubagentType } from "../subagent-types.ts";

/**
 * The skill's own texts, and of its plugin's those that they or their subagents name, with the code beside a script
 * that they name. A plugin's hooks, tests and other skills' scripts say nothing of what this one needs.
 */
export function textsInUse(
  skill: InPlugin,
  texts: readonly PrivateText[],
  types: readonly SubagentType[],
): PrivateText[] {
  const { own = [], shared = [] } = Object.groupBy(texts, ({ source }) =>
    isPluginsFile(source) ? "shared" : "own",
  );
  if (shared.length === 0) return own;
  const ownProse = own.flatMap(({ kind, text }) => (kind === "prose" ? text : [])).join("\n");
  const started = types.filter(({ name }) => ownProse.includes(name.split(":").at(-1)!));
  const prose = [ownProse, ...started.flatMap(({ source, body }) => [source, body])].join("\n");
  const named = shared.filter(({ source }) => {
    const path = pathInPlugin(skill, source);
    // A bare README.md is the caller's.
    return [source, `}/${path}`, ...(path.includes("/") ? [path] : [])].some((one) =>
      prose.includes(one),
    );
  });
  const folders = new Set(
    named.filter(({ kind }) => kind === "code").map(({ source }) => posix.dirname(source)),
  );
  const isBeside = ({ kind, source }: PrivateText): boolean =>
    kind !== "prose" && folders.has(posix.dirname(source));
  return [...own, ...shared.filter((one) => named.includes(one) || isBeside(one))];
}
