import { posix } from "node:path";
import { firstFew } from "@skapi/protocol/first-few";
import { z } from "zod";
import type { Frame } from "../call.ts";
import { type ModelTool, offer } from "../tool.ts";
import { isShared, packagesOf } from "@skapi/skill/permissions";
import { pathOfFile, shortPath } from "../files/shelf.ts";
import { stopForModel, usualTimeout } from "./limits.ts";
import { mayUse, type CommandResult, SCRIPT, SHELL } from "./run.ts";
import { scriptNames, scriptsInReach, whyNoScripts } from "./scripts.ts";

const MAX_LISTED_SCRIPTS = 100;

function report({ call }: Frame, outcome: CommandResult, notes: string[], timeMs?: number): string {
  const { stdout, stderr, exitCode, stoppedBy, removed } = outcome;
  const limit = stoppedBy && stopForModel(stoppedBy, call.binding.config.limits, timeMs);
  const parts = [
    stdout.trimEnd(),
    stderr.trim() && `[stderr]\n${stderr.trimEnd()}`,
    limit ?? (exitCode !== 0 && `[Exit code ${exitCode}.]`),
    removed.length > 0 && `[Only plain files are kept, so these are gone: ${firstFew(removed)}.]`,
    ...notes,
    outcome.warning && `[${outcome.warning}]`,
  ];
  return parts.filter(Boolean).join("\n") || "[No output.]";
}

function scriptTool(frame: Frame): ModelTool {
  return offer(frame, {
    description:
      "Run one of this skill's scripts in the workspace, with no shell and no network. Use it " +
      "wherever your instructions run a script, also with python, node, bash or uv run. " +
      "Reading a script gives its usage. " +
      `The scripts: ${firstFew(
        scriptNames(frame).map((name) => shortPath(frame, name)),
        MAX_LISTED_SCRIPTS,
      )}`,
    shape: {
      script: z.string(),
      args: z.array(z.coerce.string()).optional(),
      stdin: z.string().optional(),
    },
    tool: SCRIPT,
    input: ({ script, args = [], stdin = "" }) => ({ script, args, stdin }),
    show: (ran) => report(frame, ran, []),
  });
}

/** Instructions say `python scripts/x.py`, and a model that follows them needs to know why not. */
function scriptHint(frame: Frame, command: string): string[] {
  const [named, script] =
    scriptsInReach(frame)
      .entries()
      .filter(([, one]) => !isShared(one.frame.skill, one.name))
      .find(([path]) => command.includes(posix.basename(path))) ?? [];
  if (script === undefined) return [];
  const way = whyNoScripts(script.frame) === undefined ? "Use RunScript." : "It cannot be run.";
  return [`[The shell cannot see the skill's ${named}. ${way}]`];
}

function shellTool(frame: Frame): ModelTool {
  const { skill, call } = frame;
  const { limits } = call.binding.config;
  const [usual, most] = [usualTimeout(limits), limits.command_time];
  const { python, npm } = packagesOf(skill);
  const shared = skill.permitted.share.map((path) => pathOfFile(frame, path)).join(", ");
  const description = [
    "Run a bash command. Each starts anew in the workspace, and only the files there are kept.",
    "There is no network, so nothing can be installed. Links last only for the command.",
    python.length > 0 && `Python has these packages: ${python.join(", ")}.`,
    npm.length > 0 && `Node has these packages: ${npm.join(", ")}.`,
    shared ? `Of the skill's files it sees only ${shared}.` : "It sees none of the skill's files.",
  ];
  return offer(frame, {
    description: description.filter(Boolean).join(" "),
    shape: {
      command: z.string(),
      timeout: z.int().min(1).max(most).optional().describe(`In milliseconds. Default: ${usual}.`),
      description: z.string().optional().describe("What it does. This changes nothing."),
    },
    tool: SHELL,
    input: ({ command, timeout = usual }) => ({ command, timeout }),
    show: (ran, { command, timeout = usual }) =>
      report(frame, ran, ran.exitCode === 0 ? [] : scriptHint(frame, command), timeout),
  });
}

/** Those that the owner has allowed. */
export function programTools(frame: Frame): [string, ModelTool][] {
  const tools: [string, ModelTool][] = [];
  if (mayUse(frame, "scripts")) tools.push(["RunScript", scriptTool(frame)]);
  if (mayUse(frame, "shell")) tools.push(["Bash", shellTool(frame)]);
  return tools;
}
