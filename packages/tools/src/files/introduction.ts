// What a model is told of its workspace.

import { readdirSync } from "node:fs";
import type { Unsent } from "@skapi/protocol/wire/files";
import { machineOf, namedText } from "../at-caller.ts";
import type { CallersHistory } from "../binding.ts";
import { type Frame, historyOf, mayUse, workspaceOf } from "../call.ts";
import { listedReferences } from "./authority.ts";
import { MOUNTS } from "./places.ts";

const LISTED_NAMES = 60;

const WHERE =
  "You work in a copy of the caller's files, which is your current folder. Use relative paths. ";
const SEEN = "The caller sees your final answer and the files that you change, and nothing else.";
const SEEN_OF_SUBAGENT = "The caller gets the files that you change.";
/** Only if there are any: a small model takes the one path that it is told for where it works. */
const WHERE_SKILL = ` This skill's own files are under ${MOUNTS.skill}, and are only for reading.`;
const WHERE_BASE =
  ` The files as they were at the commit that the caller compares with are under ${MOUNTS.base}, ` +
  `and ${MOUNTS.baseDiff} is the diff from those.`;
const NO_REPOSITORY = " There is no git repository.";
const NO_GIT_STEPS =
  " So a script or command that needs one fails. Do that step with your other tools, or tell the caller that it was left out.";
const BASE_BRINGS_ONE = " A caller brings one by sending its folder with --base.";
const REPOSITORY =
  " The shell has a git repository with the commits since then, in which origin/main is that base, " +
  "and what the caller has not committed is uncommitted. Nothing older is in it: git blame gives all older lines to one commit. " +
  "It is read-only and has nothing to fetch, so to check out or commit, first run: git clone . /tmp/copy. " +
  "Its commits have other ids than the caller's, so name one by its subject and its Original-commit line.";
const CUT = {
  bound: " The history was too long, so its earlier commits are there as one.",
  shallow: " The caller's clone is shallow, so the earlier commits are there as one.",
};

export interface Introduction {
  /** Fixed words, which may join the system prompt. */
  setting: string;
  /** The caller's names, which may not (P4). */
  listing: string;
}

function firstNames(names: readonly string[]): string {
  const more = names.length > LISTED_NAMES ? ` and ${names.length - LISTED_NAMES} more` : "";
  return JSON.stringify(names.slice(0, LISTED_NAMES)) + more;
}

/** One read shows only the start of a long diff, and nothing there says which files follow. */
function changedText(changed: readonly string[] | undefined): string {
  if (changed === undefined) return "";
  return changed.length === 0 ? " The diff is empty." : ` The diff covers ${firstNames(changed)}.`;
}

function historyText(history: CallersHistory | undefined): string {
  if (history === undefined) return "";
  const { head, base, cut } = history;
  return ` The branch is "${head}", and its base is "origin/${base}".${cut ? CUT[cut] : ""}`;
}

function repositoryText(frame: Frame, hasBase: boolean): string {
  if (historyOf(frame)) return REPOSITORY;
  const hasShell = mayUse(frame, "shell");
  if (!hasShell && !mayUse(frame, "scripts")) return hasBase ? NO_REPOSITORY : "";
  return NO_REPOSITORY + NO_GIT_STEPS + (hasShell && !hasBase ? BASE_BRINGS_ONE : "");
}

function unsentText(unsent: Unsent | undefined): string {
  const { files = [], base = [], more = 0 } = unsent ?? {};
  const sentences = [
    files.length > 0 &&
      `The caller also has ${JSON.stringify(files)}, but held them back as likely secrets. You can neither read nor change those.`,
    base.length > 0 &&
      `The earlier versions of ${JSON.stringify(base)} were held back as likely secrets, so the diff is not right about those.`,
    more > 0 && `${more} more files were held back.`,
  ];
  return sentences.map((sentence) => (sentence ? ` ${sentence}` : "")).join("");
}

/** Undefined when there are no files, so that such a call reads to the model as a plain one. */
export function introduce(frame: Frame): Introduction | undefined {
  const workspace = workspaceOf(frame);
  const entries = workspace ? readdirSync(workspace.dir, { withFileTypes: true }) : [];
  const machine = machineOf(frame);
  if (entries.length === 0 && (workspace?.base ?? workspace?.unsent ?? machine) === undefined)
    return undefined;
  const names = entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).sort();
  const hasBase = workspace?.base !== undefined;
  return {
    setting:
      WHERE +
      (frame.subagentDepth ? SEEN_OF_SUBAGENT : SEEN) +
      (listedReferences(frame).length > 0 ? WHERE_SKILL : "") +
      (hasBase ? WHERE_BASE : "") +
      repositoryText(frame, hasBase),
    listing: `[The workspace has ${firstNames(names)}.${changedText(workspace?.changed)}${historyText(historyOf(frame))}${unsentText(workspace?.unsent)}${machine ? ` ${namedText(machine)}` : ""}]`,
  };
}
