import { existsSync, readFileSync } from "node:fs";
import { previewCall } from "@skapi/at-caller/run-plan";
import { isWithin } from "@skapi/host/paths";
import type { COMMAND_ROUTES } from "@skapi/protocol/control/commands";
import type { WORKSPACE_ROUTES } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { changedSince } from "@skapi/workspace/kept-back";
import type { JobRef, JobChanges } from "../caller/files/job-changes.ts";
import { reviewedFiles } from "../caller/files/reviewed-files.ts";
import type { Stores } from "../shared/files/stores.ts";
import type { Jobs } from "../caller/jobs/jobs.ts";

export interface WorkspaceParts {
  workspaces: { stores: Stores; changes: JobChanges };
  jobs: Pick<Jobs, "succeeded" | "describe">;
}

export function workspaceHandlers({
  workspaces,
  jobs,
}: WorkspaceParts): Handlers<typeof WORKSPACE_ROUTES & typeof COMMAND_ROUTES> {
  const { stores, changes } = workspaces;
  function inBounds(id: string, within: string[] | undefined): JobRef {
    const job = jobs.succeeded(id);
    const { root = [], outside = [] } = (within && changes.read(job)?.place) ?? {};
    const isInBounds = (named: string): boolean =>
      within?.some((dir) => isWithin(dir, named)) ?? true;
    if ([root, outside].flat().every(isInBounds)) return job;
    throw new SkapiError("BAD_FILE", `Job ${id} worked on files in another folder.`);
  }
  return {
    "workspace/preview"(request) {
      if (request.job === undefined) return previewCall(request, stores.home, stores.scratch);
      throw new SkapiError("USAGE", "Only a folder or files can be previewed, and not a job.");
    },
    "workspace/changed": async ({ dir, base }) => ({ paths: await changedSince(dir, base) }),
    "jobs/diff": async ({ job, within, path }) => ({
      changes: await changes.diff(inBounds(job, within), path),
    }),
    "jobs/reviewed": ({ job, ...asked }) => reviewedFiles(workspaces, jobs.succeeded(job), asked),
    "jobs/changes": async ({ job, within, ...selection }) => ({
      changes: (await changes.list(inBounds(job, within), selection)) ?? [],
    }),
    "jobs/log"({ job, run: named }) {
      const { commands = [], peer } = jobs.describe(job);
      const run = named ?? commands.length;
      if (commands[run - 1] === undefined)
        throw new SkapiError(
          "NOT_FOUND",
          `Job ${job} has run ${commands.length ? `only ${commands.length}` : "no"} commands here.`,
        );
      const file = `${changes.commandFile({ id: job, peer: peer.id }, run)}.log`;
      return { commands, run, log: existsSync(file) ? readFileSync(file, "utf8") : "" };
    },
    "jobs/apply": ({ job, within, ...request }) => changes.apply(inBounds(job, within), request),
  };
}
