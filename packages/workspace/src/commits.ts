// Which of the caller's commits a history has, and how they hang together.

import { BRANCH_NAME } from "@skapi/protocol/wire/files";
import type { History } from "@skapi/protocol/wire/history";
import { askGit, repositoryOf, revParse } from "./git.ts";

const RECORD = /^\n?commit (.+)\n(.*)\n(.*)\n(.*)\n([^]*)$/;

/** The two ends of a history, as they were when the files were read. Stored as JSON. */
export interface CommitSpan {
  dir: string;
  base: string;
  head: string;
  /** As the caller named the base. */
  ref: string;
  /** The paths that are left out today, and so in every commit. */
  unsent: string[];
}

export interface Commit {
  id: string;
  parents: string[];
  /** The commit whose files its own are worked out from. */
  from: string;
  author: string;
  authored: string;
  committed: string;
  message: string;
  /** Its files are sent and its message is not. It stands for all that led to it. */
  isSummary: boolean;
  /** A shallow clone lacks its parents. */
  isGrafted?: boolean;
}

export interface CommitGraph {
  /** Each after its parents. */
  commits: Commit[];
  head: string;
  cut: History["cut"];
}

async function listCommits(dir: string, ...args: string[]): Promise<Commit[]> {
  const form = ["--parents", "--encoding=UTF-8", "--date=raw", "--format=%ad%n%cd%n%an%n%B%x00"];
  return (await askGit(dir, ["rev-list", ...form, ...args])).flatMap((record) => {
    const [, ids, authored = "", committed = "", author = "", message = ""] =
      RECORD.exec(record) ?? [];
    if (ids === undefined) return [];
    const [id = "", ...parents] = ids.split(" ");
    const from = parents[0] ?? "";
    return { id, parents, from, author, authored, committed, message, isSummary: false };
  });
}

async function answerTo(dir: string, ...args: string[]): Promise<string | undefined> {
  return (await askGit(dir, args))[0]?.trim();
}

/** The base's ancestors, oldest first. An ancestor is further from the base than all that follow it. */
async function inLine({ dir, base }: CommitSpan, ids: Set<string>): Promise<string[]> {
  const distances: [string, number][] = [];
  for (const id of ids.difference(new Set([base])))
    distances.push([
      id,
      Number(await answerTo(dir, "rev-list", "--count", `${id}..${base}`, "--")),
    ]);
  return [...distances.sort(([, a], [, b]) => b - a).map(([id]) => id), base];
}

/** The newest `most` commits since the base, on summaries that keep each merge base where it is. */
export async function graphOf(span: CommitSpan, most: number): Promise<CommitGraph> {
  const { dir, base } = span;
  const forkOf = (id: string): Promise<string | undefined> => answerTo(dir, "merge-base", id, base);
  // The commits of another folder are none of the skill's business.
  const within = repositoryOf(dir) === dir ? ["--"] : ["--simplify-merges", "--", "."];
  const range = ["--topo-order", `--max-count=${most + 1}`, `${base}..${span.head}`];
  const [listed, fork, shallow] = await Promise.all([
    listCommits(dir, ...range, ...within),
    forkOf(span.head),
    revParse(dir, "--is-shallow-repository"),
  ]);
  const head = listed[0]?.id ?? fork ?? base;
  const own = listed.slice(0, most).reverse();
  for (const root of own.filter(({ parents }) => parents.length === 0)) {
    root.isGrafted = shallow === "true";
    root.parents = root.isGrafted || fork === undefined ? [fork ?? base] : [];
    root.from = root.parents[0] ?? base;
  }

  const edges = new Set([head, ...own.flatMap(({ parents }) => parents)]);
  const forks = new Map<string, string>();
  for (const id of edges.difference(new Set(own.map((commit) => commit.id))))
    forks.set(id, (await forkOf(id)) ?? base);
  const line = await inLine(span, new Set(forks.values()));
  const beyond = [...forks.keys()].filter((id) => !line.includes(id));
  const summaries = await listCommits(dir, "--no-walk=unsorted", ...line, ...beyond, "--");
  for (const [at, summary] of summaries.entries()) {
    const parent = at < line.length ? line[at - 1] : forks.get(summary.id);
    summary.isSummary = true;
    summary.parents = parent === undefined ? [] : [parent];
    summary.from = at < line.length ? base : parent!;
  }
  const isGrafted = own.some((commit) => commit.isGrafted);
  const cut = listed.length > most ? "bound" : isGrafted ? "shallow" : undefined;
  return { commits: [...summaries, ...own], head, cut };
}

/** The name of the branch or tag that `ref` is, without its remote's, if it is fit to be sent. */
export async function branchOf(dir: string, ref: string): Promise<string | undefined> {
  const asked = ["-q", "--verify", "--symbolic-full-name", "--end-of-options", ref];
  const [, name] =
    /^refs\/(?:heads|tags|remotes\/[^/]+)\/(.+)$/.exec((await revParse(dir, ...asked)) ?? "") ?? [];
  return name !== undefined && BRANCH_NAME.test(name) ? name : undefined;
}
