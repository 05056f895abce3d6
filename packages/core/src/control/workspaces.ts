import type { WORKSPACE_ROUTES } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Handlers } from "@skapi/protocol/route";
import { preview } from "@skapi/workspace/snapshot";
import type { Workspaces } from "../files/workspaces.ts";
import type { Jobs } from "../outbound/jobs.ts";

export interface WorkspaceParts {
  workspaces: Pick<Workspaces, "stores" | "changes">;
  jobs: Pick<Jobs, "succeeded">;
}

export function workspaceHandlers({
  workspaces,
  jobs,
}: WorkspaceParts): Handlers<typeof WORKSPACE_ROUTES> {
  const { stores, changes } = workspaces;
  return {
    "workspace/preview"(request) {
      if (request.job === undefined) return preview(request, stores.home);
      throw new SkapiError("USAGE", "Only a folder or files can be previewed, and not a job.");
    },
    "jobs/diff": async ({ job, path }) => ({
      changes: await changes.diff(jobs.succeeded(job), path),
    }),
    "jobs/apply": async ({ job, out }) => ({
      changes: await changes.apply(jobs.succeeded(job), out),
    }),
  };
}
