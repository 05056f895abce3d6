// The subagent types that a plugin defines in its `agents` folder.

import { posix } from "node:path";
import type { PrivateText } from "@skapi/guard/guarded";
import { messageOf } from "@skapi/protocol/errors";
import { type InPlugin, pathInPlugin } from "../plugin.ts";
import type { SubagentType } from "../subagent-types.ts";
import { toolNamesAt } from "./agent-keys.ts";
import { splitDocument } from "./front-matter.ts";
import { readField } from "./public-fields.ts";

function readType(plugin: string, { source, text }: PrivateText): SubagentType[] {
  const { entries, body } = splitDocument(text);
  const name = readField(entries, "name", []);
  const stem = posix.basename(source, ".md");
  if (entries.length === 0 && /^readme$/i.test(stem)) return [];
  const type = {
    name: `${plugin}:${name || stem}`,
    description: readField(entries, "description", []),
    body,
    source,
    tools: toolNamesAt(entries, /^(allowed[-_]?)?tools$/i),
    disallowedTools: toolNamesAt(entries, /^disallowed[-_]?tools$/i),
  };
  return [type];
}

/** One that cannot be read is left out, since its limits on tools may be what is broken. */
export function pluginAgents(
  skill: InPlugin,
  texts: readonly PrivateText[],
  warnings: string[],
): SubagentType[] {
  const { plugin } = skill;
  if (plugin === undefined) return [];
  return texts.flatMap((text) => {
    const path = pathInPlugin(skill, text.source);
    try {
      return /^agents\/.+\.md$/.test(path) ? readType(plugin.name, text) : [];
    } catch (error) {
      warnings.push(`Its plugin's ${path} cannot be a subagent. ${messageOf(error)}`);
      return [];
    }
  });
}
