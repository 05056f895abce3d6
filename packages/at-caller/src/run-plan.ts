// What a caller lets a skill run, fixed before the call starts.

import { splitCommand } from "@skapi/protocol/command-words";
import type {
  FilesPreview,
  RunRequest,
  WorkspaceRequest,
} from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { commandLine } from "@skapi/protocol/shell";
import { COMMAND_LIMITS, NamedCommands } from "@skapi/protocol/wire/commands";
import { type Gathered, preview } from "@skapi/workspace/snapshot";
import type { CommandPlan } from "./command-plan.ts";
import { planCommands } from "./plan.ts";
import { viewOf } from "./view.ts";
import { WatchedFolders } from "./watched-folders.ts";

/** Stored as JSON. */
export interface RunPlan {
  named: string[][];
  jail: CommandPlan;
}

type Sent = Pick<Gathered, "place" | "sent">;

async function planRuns(
  { commands, with: runWith = [], env = {} }: RunRequest,
  { place, sent }: Sent,
  home: string,
): Promise<RunPlan> {
  const named = commands.map(splitCommand);
  if (!NamedCommands.safeParse(named).success)
    throw new SkapiError(
      "USAGE",
      `The commands of --run have at most ${COMMAND_LIMITS.namedCharacters} characters together.`,
    );
  if (place === undefined || sent.size === 0)
    throw new SkapiError("USAGE", "--run works on the files that you send, so it needs --dir.");
  const jail = await planCommands({ commands: named, runWith, env }, { place, sent, home });
  return { named, jail };
}

export async function planCallersRuns(run: RunRequest, sent: Sent, home: string): Promise<RunPlan> {
  const plan = await planRuns(run, sent, home);
  await WatchedFolders.screenAhead(plan.jail);
  return plan;
}

/** All that a call would send, and all that its commands could see. */
export function previewCall(
  request: WorkspaceRequest,
  home: string,
  scratch?: string,
): Promise<FilesPreview> {
  async function runs(gathered: Gathered): Promise<Partial<FilesPreview>> {
    if (!request.run) return {};
    const { named, jail } = await planRuns(request.run, gathered, home);
    return { run: { commands: named.map(commandLine), ...(await viewOf(jail)) } };
  }
  return preview(request, home, runs, scratch);
}
