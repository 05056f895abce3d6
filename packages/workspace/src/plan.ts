// Which of a job's changes are to be made. Only this file can make a plan, so none skips consent.

import type { Stats } from "node:fs";
import { relative } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import type { Applied, Consent } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Blobs } from "./blobs.ts";
import { changesAt, type FileChange } from "./changes.ts";
import { STAGING_PREFIX } from "./choose.ts";
import { isExecutable, pour, readChunks } from "./content.ts";
import { type Destination, describe, type Landing, landingsOf, look } from "./landing.ts";
import { type Entry, isSame } from "./manifest.ts";
import { Obstacles } from "./obstacles.ts";
import { pace } from "./pace.ts";
import { foldPath, pathProblem } from "./paths.ts";

const MOST_NAMED = 10;
const ALREADY = "has this change already";

export interface Taking {
  place: Destination;
  blobs: Blobs;
  /** The real path of skapi's own folder, which no change may enter. */
  home: string;
  /** Only the changes to these files and folders are made. */
  paths?: string[] | undefined;
  yes?: Consent | undefined;
}

export interface Planned extends Landing {
  /** What is there now, if it is a file, or a link that is to go. */
  found: Stats | undefined;
}

declare const consented: unique symbol;
export type Plan = { steps: Planned[]; applied: Applied; readonly [consented]: true };

export function conflict(problems: string[], advice = ""): SkapiError {
  const more = problems.length - MOST_NAMED;
  const named = [...problems.slice(0, MOST_NAMED), ...(more > 0 ? [`and ${more} more`] : [])];
  const message = `Nothing was changed, because:\n  ${named.join("\n  ")}`;
  return new SkapiError("CONFLICT", advice ? `${message}\n${advice}` : message);
}

/** Undefined unless a plain file is there. A link that is to go counts as the file behind it. */
async function entryAt({ target, root, after }: Landing): Promise<Entry | undefined> {
  const file = after === undefined && look(target)?.isSymbolicLink() ? realPath(target) : target;
  const stats = isWithin(root, file) ? look(file) : undefined;
  if (!stats?.isFile()) return undefined;
  return { ...(await pour(readChunks(file, stats))), executable: isExecutable(stats) };
}

/**
 * The version that a change may replace. A file that a session made is not sent back unless it is
 * named, so each turn adds it anew. In a folder for output, the owner chose the names, so only the
 * file that was sent may be replaced there too.
 */
function replaceable(
  { before, earlier = [] }: Landing,
  now: Entry | undefined,
  isOut = false,
): Entry | undefined {
  if ((isOut || before === undefined) && earlier.some((version) => isSame(version, now)))
    return now;
  return isOut && !isSame(now, before) ? undefined : before;
}

function refusalOf({ path, target, repository }: Landing, home: string): string | undefined {
  const unsafe = pathProblem(path);
  if (unsafe !== undefined) return `is not allowed, since ${unsafe}`;
  if (isWithin(foldPath(home), foldPath(target)) || path.includes(STAGING_PREFIX))
    return "is in a folder of skapi's own";
  return (
    repository && `would be part of a repository in ${repository}, whose settings can run a program`
  );
}

function consentError(unasked: Landing[]): SkapiError {
  const advice = "Read them first. To agree to them, add --yes, or in a program the option yes.";
  // All of them, however many: the owner could otherwise bury one.
  const lines = unasked.map(({ path, caution }) => `\n  ${path}: ${caution}`);
  return new SkapiError(
    "CONFLICT",
    `Nothing was changed, because these need your consent:${lines.join("")}\n${advice}`,
  );
}

/** Refuses with `CONFLICT` if a file is not as it was sent, or if a change lacks consent. */
export async function planOf(changes: FileChange[], taking: Taking): Promise<Plan> {
  const { place, blobs, home, paths, yes = false } = taking;
  const chosen = new Set(paths ? changesAt(changes, paths) : changes);
  const landings = await landingsOf([...chosen], place, blobs);
  const obstacles = new Obstacles(landings);
  const agreed = new Set(Array.isArray(yes) ? yes : []);
  const steps = new Map<string, Planned>();
  const applied: Applied = { changes: [], skipped: [] };
  const [problems, unasked, done]: [string[], Landing[], string[]] = [[], [], []];

  for (const landing of landings) {
    await pace();
    const { path, root, target, after, caution } = landing;
    const refusal = refusalOf(landing, home);
    const now = refusal ? undefined : await entryAt(landing);
    const isMade = !refusal && (after ? isSame(now, after) : !look(target));
    if (place.isOut ? !after || isMade : isMade && landing.earlier !== undefined) {
      applied.changes.push(describe(landing));
      continue;
    }
    if (isMade) {
      done.push(path);
      continue;
    }

    const stats = look(target);
    const found = stats?.isDirectory() ? undefined : stats;
    const step = { ...landing, before: replaceable(landing, now, place.isOut), found };
    // A link was sent as a copy of its file, so two changes can land on one file.
    const twin = steps.get(target);
    const clash =
      twin && !isSame(twin.after, after)
        ? `and ${twin.path} are one file, ${relative(root, target)}, and are changed in two ways`
        : undefined;
    const problem = refusal ?? clash ?? obstacles.to(step, now);
    const lacksConsent = caution !== undefined && yes !== true && !agreed.has(path);
    if (
      landing.ignored &&
      !paths?.includes(path.normalize()) &&
      (problem !== undefined || lacksConsent)
    ) {
      applied.skipped.push({
        path,
        reason: `it is a file that you do not send, and ${problem ? `it ${problem}` : `it is ${caution}`}`,
      });
    } else if (problem !== undefined) problems.push(`${path} ${problem}`);
    else {
      if (lacksConsent) unasked.push(landing);
      steps.set(target, twin ?? step);
      applied.changes.push(describe(landing));
    }
  }

  if (problems.length > 0)
    throw conflict(
      problems,
      steps.size > 0
        ? "To take the other changes, name their paths: skapi jobs apply <job> <path>..."
        : "",
    );
  if (unasked.length > 0) throw consentError(unasked);
  if (done.length > 0 && applied.changes.length === 0)
    throw conflict(done.map((path) => `${path} ${ALREADY}`));
  for (const path of done) applied.skipped.push({ path, reason: `it ${ALREADY}` });
  for (const { path } of changes.filter((change) => !chosen.has(change)))
    applied.skipped.push({ path, reason: "it was not named" });
  return { steps: [...steps.values()], applied } as Plan;
}
