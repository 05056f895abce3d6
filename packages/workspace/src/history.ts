// The caller's side of a history: the commits from the base to its files, as they may be sent.

import type { LeftOut, SentHistory } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { formatSize } from "@skapi/protocol/units";
import type { Branches } from "@skapi/protocol/wire/files";
import {
  COMMIT_TIME,
  type History,
  HISTORY_LIMITS,
  HISTORY_TEXT,
} from "@skapi/protocol/wire/history";
import {
  type Around,
  digestsIn,
  filesOfCommits,
  shortCommit,
  tooMuchHistory,
} from "./commit-files.ts";
import { branchOf, type Commit, graphOf, type CommitSpan } from "./commits.ts";
import { askGit, revParse } from "./git.ts";
import {
  type Difference,
  type Entry,
  inOrder,
  isSame,
  type Manifest,
  NO_FILES,
} from "./manifest.ts";
import { SecretScreen } from "./secrets/screen.ts";

/** How many commits are tried, until their files are within the limits. */
const BOUNDS = [HISTORY_LIMITS.commits, 10, 0];
const WHOLE = "the history";
const NOBODY = "Earlier commits";

export interface KeptHistory {
  /** What to offer. Undefined if no history can be sent, and then `leftOut` says why. */
  files?: Manifest;
  branches?: Branches;
  listed?: SentHistory;
  leftOut: LeftOut[];
}

type Edits = History["staged"];

function secretIn(text: string): string | undefined {
  const screen = new SecretScreen(Buffer.byteLength(text));
  Array.from(screen.watch([Buffer.from(text)]));
  return screen.finding;
}

function timeOf(raw: string): string {
  return COMMIT_TIME.test(raw) ? raw : "0 +0000";
}

/** Only the start of an id is sent: a whole one would let a guess at what is kept back be checked. */
function wordsOf(commit: Commit, leftOut: LeftOut[]): { author: string; message: string } {
  const id = shortCommit(commit.id);
  if (commit.isSummary) return { author: NOBODY, message: `All commits up to ${id}, as one\n` };
  const passed = (what: string, text: string): string => {
    const finding = secretIn(text);
    if (finding === undefined) return text;
    leftOut.push({
      path: `the ${what} of commit ${id}`,
      reason: `it is likely a secret (${finding})`,
    });
    return `(The ${what} was held back as a likely secret)`;
  };
  const author = passed("author", commit.author).replaceAll(/[\p{Cc}<>]/gu, "");
  const text = passed("message", commit.message.trimEnd());
  const paragraphs = [
    text.length > HISTORY_LIMITS.message ? `${text.slice(0, HISTORY_LIMITS.message)}…` : text,
    commit.isGrafted && "(With all earlier commits that the caller's shallow clone lacks.)",
    `Original-commit: ${id}\n`,
  ];
  return {
    author: author.slice(0, HISTORY_LIMITS.author).toWellFormed(),
    message: paragraphs.filter(Boolean).join("\n\n").toWellFormed(),
  };
}

function entryAt(base: Manifest, over: Difference, path: string): Entry | null {
  return (over.has(path) ? over.get(path) : base.get(path)) ?? null;
}

function editsBetween(base: Manifest, from: Difference, to: Difference): Edits {
  return [...new Set([...from.keys(), ...to.keys()])]
    .sort()
    .map((path): Edits[number] => [path, entryAt(base, to, path)])
    .filter(([path, entry]) => !isSame(entry, entryAt(base, from, path)));
}

/** A staged file is staged as it is today, so that the index sends no version of its own. */
async function stagedIn(
  span: CommitSpan,
  { sent, base }: Around,
  head: Difference,
): Promise<Edits> {
  const asked = ["diff-index", "--cached", "--name-only", "-z", "--relative", "--no-renames"];
  const paths = new Set(await askGit(span.dir, [...asked, span.head, "--"]));
  return [...paths]
    .map((path): Edits[number] => [path, sent.get(path) ?? null])
    .filter(([path, entry]) => !isSame(entry, entryAt(base, head, path)));
}

async function namesOf({ dir, ref, head }: CommitSpan): Promise<Branches> {
  const isThere = (await revParse(dir, "-q", "--verify", "HEAD")) === head;
  const nameOf = async (given: string): Promise<string | undefined> => {
    const name = await branchOf(dir, given);
    return name && secretIn(name) === undefined ? name : undefined;
  };
  return { head: isThere ? await nameOf("HEAD") : undefined, base: await nameOf(ref) };
}

function cutReason(cut: NonNullable<History["cut"]>, most: number): string {
  if (cut === "shallow")
    return "this shallow clone lacks some commits since the base, so they are sent as one. Get them with: git fetch --unshallow";
  if (most === HISTORY_LIMITS.commits)
    return `it has more than ${most} commits, so the earlier ones are sent as one`;
  const limit = `${HISTORY_LIMITS.files.toLocaleString("en")} files or ${formatSize(HISTORY_LIMITS.bytes)}`;
  return `its commits have more than ${limit}, so all${most > 0 ? ` but the last ${most}` : ""} are sent as one`;
}

async function keepNewest(span: CommitSpan, around: Around, most: number): Promise<KeptHistory> {
  const graph = await graphOf(span, most);
  const { overBase, leftOut } = await filesOfCommits(span, graph.commits, around);
  const known = digestsIn(around);
  const files = new Map<string, Entry>();
  const positions = new Map<string, number>();
  const commits: History["commits"] = [];
  const shown: SentHistory["commits"] = [];
  for (const commit of graph.commits) {
    const parents = [...new Set(commit.parents.map((id) => positions.get(id)!))];
    const from = overBase.get(commit.parents[0] ?? "") ?? NO_FILES;
    const edits = editsBetween(around.base, from, overBase.get(commit.id)!);
    // Its message would tell of files that are kept back, and of nothing else.
    if (edits.length === 0 && parents.length === 1 && !commit.isSummary) {
      positions.set(commit.id, parents[0]!);
      continue;
    }
    const { author, message } = wordsOf(commit, leftOut);
    const [authored, committed] = [timeOf(commit.authored), timeOf(commit.committed)];
    positions.set(commit.id, commits.length);
    commits.push({ parents, author, authored, committed, message, edits });
    const versions = edits.flatMap(([path, entry]) => {
      if (entry === null || known.has(entry.digest) || files.has(entry.digest)) return [];
      files.set(entry.digest, { ...entry, executable: false });
      return { path, bytes: entry.size, sha256: entry.digest };
    });
    shown.push({
      id: shortCommit(commit.id),
      author,
      subject: message.split("\n", 1)[0]!,
      versions,
    });
  }

  const history: History = {
    commits,
    base: positions.get(span.base)!,
    head: positions.get(graph.head)!,
    staged: await stagedIn(span, around, overBase.get(graph.head)!),
    cut: graph.cut,
  };
  const text = Buffer.from(JSON.stringify(history));
  if (commits.length > HISTORY_LIMITS.nodes || text.length > HISTORY_LIMITS.textBytes)
    throw tooMuchHistory();
  files.set(HISTORY_TEXT, { ...(await around.blobs.add([text])), executable: false });
  if (graph.cut) leftOut.push({ path: `part of ${WHOLE}`, reason: cutReason(graph.cut, most) });
  const branches = await namesOf(span);
  const names = [...new Set(Object.values(branches))].filter((name) => name !== undefined);
  return {
    files: inOrder(files),
    branches,
    listed: { branches: names, commits: shown.reverse() },
    leftOut,
  };
}

/** A call can do without its history, so what keeps that back is told and not thrown. */
export async function keepHistory(span: CommitSpan, around: Around): Promise<KeptHistory> {
  let reason = "";
  for (const most of BOUNDS) {
    try {
      const kept = await keepNewest(span, around, most);
      return { ...kept, leftOut: kept.leftOut.map((one) => ({ ...one, ofHistory: true })) };
    } catch (error) {
      if (!(error instanceof SkapiError)) throw error;
      reason = error.message;
      if (error.code !== "TOO_LARGE") break;
    }
  }
  return { leftOut: [{ path: WHOLE, reason, ofHistory: true }] };
}
