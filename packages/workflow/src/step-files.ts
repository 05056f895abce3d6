// Which files each step works on. Only the command line names files, and never a workflow.

import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Workflow } from "./file.ts";
import type { Visible } from "./read-template.ts";

/** The files that the run was given, none, or an earlier step's with its changes made. */
export type StepFiles = "given" | "empty" | { step: string };

const GIVEN = /^\s*\$\{\{\s*files\s*\}\}\s*$/;
const OF_STEP = /^\s*\$\{\{\s*steps\.([\w-]+)\.files\s*\}\}\s*$/;

function readStep(
  text: string,
  workflow: Workflow,
  fail: (cause: string) => void,
): string | undefined {
  const [, step] = OF_STEP.exec(text) ?? [];
  if (step === undefined) return undefined;
  const entry = workflow.steps.get(step);
  if (entry === undefined) fail(`there is no step "${step}"`);
  else if (entry.workspace === undefined) fail(`the step "${step}" has no workspace`);
  return step;
}

export function readStepFiles(
  name: string,
  workflow: Workflow,
  report: Visible["report"],
): StepFiles | undefined {
  const text = workflow.steps.get(name)?.workspace;
  if (text === undefined || text === "empty") return text;
  if (GIVEN.test(text)) return "given";
  const fail = (cause: string): void => report(["steps", name, "workspace"], cause);
  const step = readStep(text, workflow, fail);
  if (step !== undefined) return { step };
  fail("write ${{ files }} for those of --dir and --file, ${{ steps.NAME.files }}, or empty");
  return undefined;
}

/** The step whose changes are the run's: as named, or else the only one that hands its files to none. */
export function readLastStep(
  workflow: Workflow,
  steps: { name: string; files?: StepFiles | undefined }[],
  report: Visible["report"],
): string | undefined {
  if (workflow.changes !== undefined) {
    const fail = (cause: string): void => report(["changes"], cause);
    const step = readStep(workflow.changes, workflow, fail);
    if (step === undefined) fail("expected a reference such as ${{ steps.fix.files }}");
    return step;
  }
  const handedOn = new Set(steps.map(({ files }) => typeof files === "object" && files.step));
  const last = steps.filter(({ name, files }) => files !== undefined && !handedOn.has(name));
  return last.length === 1 ? last[0]?.name : undefined;
}

/** Files that no step takes are as much a mistake as a step that lacks them. */
export function checkGivenFiles(workflow: Workflow, { dir, files }: WorkspaceRequest = {}): void {
  const needed = workflow.steps.values().some(({ workspace = "" }) => GIVEN.test(workspace));
  if (needed === (dir !== undefined || files !== undefined)) return;
  throw new SkapiError(
    "USAGE",
    needed
      ? "The workflow works on files. Name them with --dir or --file."
      : "No step takes the files. Give one the line: workspace: ${{ files }}",
  );
}
