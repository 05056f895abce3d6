import { Client } from "@modelcontextprotocol/client";
import type { McpServer } from "@skapi/host/home/config-schema";
import { backoff } from "@skapi/host/processes/backoff";
import { messageOf } from "@skapi/protocol/errors";
import { DAY } from "@skapi/protocol/units";
import type { Skill } from "@skapi/skill/skill";
import manifest from "../../../../package.json" with { type: "json" };
import { connectMcp } from "./connection.ts";
import { type McpTool, McpResult } from "./shapes.ts";
import { type CallTool, toolSkill } from "./tool-skill.ts";

export interface LoadedTools {
  skills: Skill[];
  faults: { name: string; problem: string }[];
}

export interface KeepOptions {
  /** The server's key in `config.yaml`. */
  name: string;
  maxBytes: number;
  /** Where `log` writes, for the owner to look. */
  logPath: string;
  log(line: string): void;
  onLoad(loaded: LoadedTools): void;
}

export interface KeptServer {
  /** Resolves when the first start has worked or failed. */
  tried: Promise<unknown>;
  close(): Promise<void>;
}

/** Runs an MCP server, again whenever it ends, and reports its listed tools as skills. */
export function keepServer(server: McpServer & { cwd: string }, options: KeepOptions): KeptServer {
  const subject = `The MCP server ${options.name}`;
  const listed = Object.entries(server.tools);
  const closing = new AbortController();
  let client: Client | undefined;
  /** The running server's client, or the next start's: a call waits for that one start. */
  let up = Promise.withResolvers<Client | undefined>();
  let reported = "";

  const call: CallTool = async (name, input, ctx) => {
    const running = await up.promise;
    if (running === undefined) throw new Error(`${subject} is down.`);
    // Not `callTool`: the core checks the output itself, after it has dropped undeclared keys.
    return running.request(
      { method: "tools/call", params: { name, arguments: input } },
      McpResult,
      {
        signal: ctx.signal,
        timeout: DAY,
        onprogress: ({ progress, total }) => total && ctx.progress(progress / total),
      },
    );
  };

  /** A restart that brings the same tools leaves the skills, and so the log, as they were. */
  function report(tools: McpTool[], absence: string): void {
    const found = listed.map(([name]) => tools.find((tool) => tool.name === name) ?? absence);
    if (JSON.stringify(found) === reported || closing.signal.aborted) return;
    reported = JSON.stringify(found);
    const loaded: LoadedTools = { skills: [], faults: [] };
    for (const [toolName, settings] of listed) {
      const name = settings.name ?? toolName;
      const tool = tools.find((offered) => offered.name === toolName);
      try {
        if (tool === undefined) loaded.faults.push({ name, problem: absence });
        else loaded.skills.push(toolSkill(tool, settings, call, (line) => options.log(line)));
      } catch (error) {
        loaded.faults.push({ name, problem: `${subject}: ${messageOf(error)}` });
      }
    }
    options.onLoad(loaded);
  }

  function onTools(tools: McpTool[]): void {
    const names = tools.map(({ name }) => name).join(", ") || "none";
    report(tools, `${subject} has no such tool. Mend config.yaml. Its tools: ${names}`);
  }

  async function runOnce(): Promise<void> {
    const ended = Promise.withResolvers<void>();
    client = new Client({ name: manifest.name, version: manifest.version });
    client.onclose = ended.resolve;
    try {
      await connectMcp(client, server, { ...options, onTools });
      up.resolve(client);
      await ended.promise;
      options.log("has ended");
    } catch (error) {
      const advice = `Check its command and cwd in config.yaml, and see ${options.logPath}`;
      report([], `${subject} did not start (${messageOf(error)}). ${advice}`);
      up.resolve(undefined);
    }
    up = Promise.withResolvers();
    await client.close();
  }

  async function keep(): Promise<void> {
    const pause = backoff(closing.signal);
    do await runOnce();
    while (await pause());
    up.resolve(undefined);
  }

  report([], `${subject} is still starting.`);
  const tried = up.promise;
  const kept = keep();
  return {
    tried,
    async close() {
      closing.abort();
      await client?.close();
      await kept;
    },
  };
}
