import { backoff } from "@skapi/host/processes/backoff";
import { messageOf } from "@skapi/protocol/errors";
import { MINUTE, SECOND } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import type { McpTool } from "@skapi/tools/connectors/shapes";
import type { McpLink } from "./link.ts";
import { toolSkill } from "./tool-skill.ts";

export interface LoadedTools {
  skills: Skill[];
  faults: { name: string; problem: string }[];
}

export interface KeepOptions {
  /** The server's key in `config.yaml`. */
  name: string;
  /** Where its link logs, for the owner to look. */
  logPath: string;
  signal: AbortSignal;
  onLoad(loaded: LoadedTools): void;
}

/** Someone else's server is not asked every few seconds for as long as it refuses. */
const FOR_HOSTED = { firstMs: SECOND, longestMs: MINUTE, healthyMs: 30 * SECOND };

/** Keeps a server connected, and reports its listed tools as skills. Resolves after the first try. */
export function keepServer(link: McpLink, options: KeepOptions): Promise<void> {
  const { signal } = options;
  const subject = `The MCP server ${options.name}`;
  const listed = Object.entries(link.server.tools);
  const isHosted = "url" in link.server;
  const tried = Promise.withResolvers<void>();
  let reported = "";

  /** A restart that brings the same tools leaves the skills, and so the log, as they were. */
  function report(tools: McpTool[], absence: string): void {
    const found = listed.map(([name]) => tools.find((tool) => tool.name === name) ?? absence);
    if (JSON.stringify(found) === reported || signal.aborted) return;
    reported = JSON.stringify(found);
    const loaded: LoadedTools = { skills: [], faults: [] };
    for (const [toolName, settings] of listed) {
      const name = settings.name ?? toolName;
      const tool = tools.find((offered) => offered.name === toolName);
      try {
        if (tool === undefined) loaded.faults.push({ name, problem: absence });
        else loaded.skills.push(toolSkill(tool, settings, link));
      } catch (error) {
        loaded.faults.push({ name, problem: `${subject}: ${messageOf(error)}` });
      }
    }
    options.onLoad(loaded);
  }

  link.onTools = (tools) => {
    const names = tools.map(({ name }) => name).join(", ") || "none";
    report(tools, `${subject} has no such tool. Mend config.yaml. Its tools: ${names}`);
  };

  async function keep(): Promise<void> {
    const pause = backoff(signal, isHosted ? FOR_HOSTED : undefined);
    const [failed, keys] = isHosted
      ? ["cannot be reached", "url and token"]
      : ["did not start", "command and cwd"];
    do {
      try {
        await link.list().finally(tried.resolve);
        await link.watch().catch((error: unknown) => link.log(messageOf(error)));
      } catch (error) {
        const advice = `Check its ${keys} in config.yaml, and see ${options.logPath}`;
        report([], `${subject} ${failed} (${messageOf(error)}). ${advice}`);
      }
    } while (await pause());
  }

  report([], `${subject} is still starting.`);
  void keep();
  return tried.promise;
}
