import type { Control } from "@skapi/protocol/control-api";
import type { Applied, ApplyRequest, Change } from "@skapi/protocol/control/workspaces";

/** New files get the permissions that this program's own would. */
export function applyJob(control: Control, request: Omit<ApplyRequest, "umask">): Promise<Applied> {
  return control("jobs/apply", { ...request, umask: process.umask() });
}

/** Those that stop an apply until the user agrees. `named` are the paths that the user gave. */
export function needingConsent(changes: readonly Change[], named: string[] = []): Change[] {
  return changes.filter(
    ({ path, caution, ignored }) => caution && (!ignored || named.includes(path)),
  );
}
