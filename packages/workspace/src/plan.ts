// Which of a job's changes are to be made. Only this file can make a plan, so none skips consent.

import type { Stats } from "node:fs";
import { basename, extname, relative } from "node:path";
import { isWithin, realPath } from "@skapi/host/paths";
import type { Applied, Consent } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import type { Blobs } from "./blobs.ts";
import { changesAt, type FileChange } from "./changes.ts";
import { STAGING_PREFIX } from "./choose.ts";
import { isExecutable, pour, readChunks } from "./content.ts";
import { type Destination, describe, type Landing, landingsOf, look } from "./landing.ts";
import { type Entry, isSame } from "./manifest.ts";
import { EDITED, Obstacles } from "./obstacles.ts";
import { pace } from "@skapi/host/pace";
import { foldPath, pathProblem } from "./paths.ts";

const MOST_NAMED = 10;
const ALREADY = "has this change already";
const BY_HAND = "The job keeps its changes. To make them by hand, read them: skapi jobs diff <job>";
const BY_PATHS = "To take the other changes, name their paths: skapi jobs apply <job> <path>...";

export interface Wanted {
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
export type ApplyPlan = { steps: Planned[]; applied: Applied; readonly [consented]: true };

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

/** Those of the changes that the caller's files have as they are now. */
export async function madeAlready(
  changes: FileChange[],
  place: Destination,
  blobs: Blobs,
): Promise<FileChange[]> {
  const made: FileChange[] = [];
  for (const landing of await landingsOf(changes, place, blobs)) {
    if (isMadeIn(landing, await entryAt(landing))) made.push(landing);
    await pace();
  }
  return made;
}

function isMadeIn({ after, target }: Landing, now: Entry | undefined): boolean {
  return after ? isSame(now, after) : look(target) === undefined;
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

/** What would become of one change, if it were the only one. */
type Prospect =
  | { kind: "needless" | "made already" }
  | { kind: "blocked"; problem: string }
  | { kind: "possible"; step: Planned };

async function prospectOf(
  landing: Landing,
  obstacles: Obstacles,
  { place, home }: Wanted,
): Promise<Prospect> {
  const refusal = refusalOf(landing, home);
  if (refusal !== undefined) return { kind: "blocked", problem: refusal };
  const { target, after, earlier } = landing;
  const [now, stats] = [await entryAt(landing), look(target)];
  const isMade = isMadeIn(landing, now);
  if (place.isOut ? isMade || !after : isMade && earlier !== undefined) return { kind: "needless" };
  if (isMade) return { kind: "made already" };
  const found = stats?.isDirectory() ? undefined : stats;
  const step = { ...landing, before: replaceable(landing, now, place.isOut), found };
  const problem = obstacles.to(step, now);
  return problem === undefined ? { kind: "possible", step } : { kind: "blocked", problem };
}

/** To skip the new half of a move and make the other would lose the file. */
function movesTo(skipped: Landing[]): (deleted: Landing) => string | undefined {
  const byDigest = new Map(skipped.map(({ path, after }) => [after?.digest, path]));
  const byName = new Map(
    skipped.flatMap(({ path }) =>
      [basename(path), basename(path, extname(path))].map((name) => [name, path] as const),
    ),
  );
  return ({ path, before }) => byDigest.get(before?.digest) ?? byName.get(basename(path));
}

/** Refuses with `CONFLICT` if a file is not as it was sent, or if a change lacks consent. */
export async function planOf(changes: FileChange[], taking: Wanted): Promise<ApplyPlan> {
  const { place, blobs, paths, yes = false } = taking;
  const chosen = new Set(paths ? changesAt(changes, paths) : changes);
  const landings = await landingsOf([...chosen], place, blobs);
  const obstacles = new Obstacles(landings);
  const prospects = new Map<Landing, Prospect>();
  for (const landing of landings) {
    prospects.set(landing, await prospectOf(landing, obstacles, taking));
    await pace();
  }

  const [agreed, named] = [new Set(Array.isArray(yes) ? yes : []), new Set(paths)];
  const lacksConsent = ({ path, caution }: Landing): boolean =>
    caution !== undefined && yes !== true && !agreed.has(path);
  const skipped: Applied["skipped"] = [];
  function skip(landing: Landing, reason: string): Landing {
    skipped.push({ path: landing.path, reason });
    prospects.delete(landing);
    return landing;
  }
  const ignored = [...prospects].flatMap(([landing, prospect]) => {
    if (!landing.ignored || named.has(landing.path.normalize())) return [];
    if (prospect.kind === "blocked") return skip(landing, `it ${prospect.problem}`);
    const needsAsking = prospect.kind === "possible" && lacksConsent(landing);
    return needsAsking ? skip(landing, `you ignore it, and it is ${landing.caution}`) : [];
  });
  const movedTo = movesTo(ignored);
  for (const landing of landings.filter(({ path, after }) => !after && !named.has(path))) {
    const to = movedTo(landing);
    if (to !== undefined) skip(landing, `it was moved to ${to}, which is skipped`);
  }

  const steps = new Map<string, Planned>();
  const [problems, made, done]: [string[], Landing[], Landing[]] = [[], [], []];
  for (const [landing, prospect] of prospects) {
    const { path, root, target, after } = landing;
    // A link was sent as a copy of its file, so two changes can land on one file.
    const twin = steps.get(target);
    if (prospect.kind === "blocked") problems.push(`${path} ${prospect.problem}`);
    else if (twin && !isSame(twin.after, after))
      problems.push(
        `${path} and ${twin.path} are one file, ${relative(root, target)}, and are changed in two ways`,
      );
    else (prospect.kind === "made already" ? done : made).push(landing);
    if (prospect.kind === "possible") steps.set(target, twin ?? prospect.step);
  }

  if (problems.length > 0) {
    // An agent follows advice, and must not make by hand what is refused or needs consent.
    const isPlain = problems.every((one) => one.endsWith(EDITED)) && !landings.some(lacksConsent);
    const advice = [isPlain && BY_HAND, steps.size > 0 && BY_PATHS];
    throw conflict(problems, advice.filter(Boolean).join("\n"));
  }
  const unasked = made.filter(
    (one) => prospects.get(one)?.kind === "possible" && lacksConsent(one),
  );
  if (unasked.length > 0) throw consentError(unasked);
  if (done.length > 0 && made.length === 0)
    throw conflict(done.map(({ path }) => `${path} ${ALREADY}`));
  for (const landing of done) skip(landing, `it ${ALREADY}`);
  for (const { path } of changes.filter((change) => !chosen.has(change)))
    skipped.push({ path, reason: "it was not named" });
  const applied = { folder: place.root, changes: made.map(describe), skipped };
  return { steps: [...steps.values()], applied } as ApplyPlan;
}
