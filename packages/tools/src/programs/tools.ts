import { firstFew } from "@skapi/protocol/first-few";
import { z } from "zod";
import { type Frame, mayUse } from "../call.ts";
import { type ModelTool, offer } from "../tool.ts";
import { pathOfFile, shortPath } from "../files/shelf.ts";
import { MOUNTS } from "../files/places.ts";
import { fileHints, packageSentences, shellHints } from "./hints.ts";
import { stopForModel, usualTimeout } from "./limits.ts";
import { type CommandResult, SCRIPT, SHELL } from "./run.ts";
import { scriptNames } from "./scripts.ts";
import { noteUnshared } from "./unshared.ts";

const MAX_LISTED_SCRIPTS = 100;

function report(frame: Frame, outcome: CommandResult, notes: string[], timeMs?: number): string {
  const { stdout, stderr, exitCode, stoppedBy } = outcome;
  const limit = stoppedBy && stopForModel(stoppedBy, frame.call.binding.config.limits, timeMs);
  const parts = [
    stdout.trimEnd(),
    stderr.trim() && `[stderr]\n${stderr.trimEnd()}`,
    limit ?? (exitCode !== 0 && `[Exit code ${exitCode}.]`),
    ...[...fileHints(frame, outcome), ...noteUnshared(frame, outcome), ...notes].map(
      (note) => `[${note}]`,
    ),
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

function shellTool(frame: Frame): ModelTool {
  const { skill, call } = frame;
  const { limits } = call.binding.config;
  const [usual, most] = [usualTimeout(limits), limits.command_time];
  const shared = skill.permitted.share.map((path) => pathOfFile(frame, path)).join(", ");
  const description = [
    `Run a bash command. It starts where the last one ended, at first in ${MOUNTS.workspace}. Other tools always start there.`,
    "The workspace and /tmp last, and variables, ~ and processes do not: start a server on localhost in the command that uses it.",
    "Put scratch files, builds and any venv in /tmp. The caller gets only what is in the workspace.",
    "There is no network, so nothing can be installed.",
    ...packageSentences(frame),
    shared ? `Of the skill's files it sees only ${shared}.` : "It sees none of the skill's files.",
  ];
  return offer(frame, {
    description: description.join(" "),
    shape: {
      command: z.string(),
      timeout: z.int().min(1).max(most).optional().describe(`In milliseconds. Default: ${usual}.`),
      description: z.string().optional().describe("What it does. This changes nothing."),
    },
    tool: SHELL,
    input: ({ command, timeout }) => ({ command, timeout }),
    show: (ran, { command, timeout = usual }) =>
      report(frame, ran, shellHints(frame, command, ran), timeout),
  });
}

/** Those that the owner has allowed. */
export function programTools(frame: Frame): [string, ModelTool][] {
  const tools: [string, ModelTool][] = [];
  if (mayUse(frame, "scripts")) tools.push(["RunScript", scriptTool(frame)]);
  if (mayUse(frame, "shell")) tools.push(["Bash", shellTool(frame)]);
  return tools;
}
