// The files of each commit of a history. Every version passes the chooser, as those of the base do.

import { basename, dirname, join } from "node:path";
import { pace } from "@skapi/host/pace";
import type { LeftOut } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { HISTORY_LIMITS } from "@skapi/protocol/wire/history";
import { keepVersions, MODES, type OwnFolders, type Today, type TreeItem } from "./base.ts";
import type { Commit, CommitSpan } from "./commits.ts";
import { askGit } from "./git.ts";
import { reasonOf } from "./held-back.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import { type CopyStore, Keeper } from "./keeper.ts";
import { type Difference, type Entry, entriesOf, type Manifest } from "./manifest.ts";

const RAW_LINE = /^:(\d+) (\d+) (\w+) (\w+) \w+$/;
const NO_MODE = "000000";

/** What a history is added to. */
export interface Around extends OwnFolders {
  /** As it was read from the disk. */
  sent: Manifest;
  /** What the owner gets in its place, if an earlier job has changed it since. */
  changed?: Manifest;
  base: Manifest;
  blobs: CopyStore;
}

/** One path, as one commit left it. */
interface Step extends Omit<TreeItem, "size"> {
  commit: string;
  was: Pick<TreeItem, "mode" | "id">;
}

export interface CommitFiles {
  /** For each commit, how its files differ from the base's. */
  overBase: Map<string, Difference>;
  leftOut: LeftOut[];
}

export function shortCommit(id: string): string {
  return id.slice(0, 10);
}

/** Of the files that the owner gets anyway. */
export function digestsIn({ sent, changed = sent, base }: Around): Set<string> {
  return new Set([...entriesOf(changed), ...entriesOf(base)].map(({ digest }) => digest));
}

export function tooMuchHistory(): SkapiError {
  return new SkapiError("TOO_LARGE", "the commits' files are past the limits");
}

function keyOf({ mode, id, name }: Step): string {
  return `${mode} ${id} ${name}`;
}

async function stepsOf(dir: string, commits: Commit[]): Promise<Step[]> {
  const input = commits.map(({ id, from }) => (id === from ? "" : `${id} ${from}\n`)).join("");
  const plain = ["-r", "-z", "--relative", "--no-renames", "--ignore-submodules=none"];
  const words = await askGit(dir, ["diff-tree", "--stdin", ...plain], { input });
  const steps: Step[] = [];
  for (let [at, commit] = [0, ""]; at < words.length; at++) {
    const [, oldMode = "", mode, oldId = "", id = ""] = RAW_LINE.exec(words[at]!) ?? [];
    if (mode === undefined) commit = words[at]!;
    else steps.push({ commit, mode, id, name: words[++at]!, was: { mode: oldMode, id: oldId } });
  }
  return steps;
}

/** A rule may be gone today, together with the files that it named. */
async function earlierRules(dir: string, steps: Step[]): Promise<IgnoreRules[]> {
  const files = steps
    .filter(({ name }) => basename(name) === IGNORE_FILE)
    .flatMap((step) => [step, { ...step, ...step.was }])
    .filter(({ mode }) => mode.startsWith("100"));
  const rules: IgnoreRules[] = [];
  for (const { name, id } of new Map(files.map((step) => [keyOf(step), step])).values()) {
    const text = (await askGit(dir, ["cat-file", "blob", id])).join("");
    rules.push(IgnoreRules.ofTexts(new Map([[dirname(join(dir, name)), text]])));
  }
  return rules;
}

/** Of the blobs that this clone has. Asked about another, git would try to fetch it. */
async function sizesOf(dir: string, steps: Step[]): Promise<Map<string, number>> {
  const ids = steps.map(({ mode, id }) => (mode === MODES.submodule ? "" : `${id}\n`)).join("");
  const having = ["--objects", "--no-object-names", "--missing=allow-any", "--ignore-missing"];
  const [input = ""] = await askGit(dir, ["rev-list", ...having, "--stdin"], { input: ids });
  const [text = ""] = await askGit(dir, ["cat-file", "--batch-check"], { input });
  const lines = text.split("\n").map((line) => line.split(" "));
  return new Map(lines.map(([id = "", , size = "0"]) => [id, Number(size)]));
}

/** What each version may be sent as: one file, the files of a submodule, or nothing. */
async function choose(
  { dir, unsent }: CommitSpan,
  steps: Step[],
  around: Around,
  leftOut: LeftOut[],
): Promise<Map<string, [string, Entry][]>> {
  const { sent, base, home, scratch, blobs } = around;
  const rules = await earlierRules(dir, steps);
  const wasIgnored = (name: string): boolean =>
    !sent.has(name) &&
    !base.has(name) &&
    rules.some((one) => one.verdict(join(dir, name)) === "ignored");
  const present = steps.filter(({ mode }) => mode !== NO_MODE);
  const versions = [...new Map(present.toReversed().map((step) => [keyOf(step), step])).values()];
  const wanted = versions.filter(({ name }) => !wasIgnored(name));
  const byName = [...Map.groupBy(wanted, ({ name }) => name).values()];
  const [sizes, known] = [await sizesOf(dir, wanted), digestsIn(around)];
  const isHere = ({ mode, id }: Step): boolean => mode === MODES.submodule || sizes.has(id);
  const fresh = new Map<string, number>();
  const chosen = new Map<string, [string, Entry][]>();

  // Git writes one version of each path at a time.
  for (let round; (round = byName.flatMap((ofName) => ofName.pop() ?? [])).length > 0;) {
    const today: Today = { sent, leftOut: [], heldBack: [] };
    const items = round.filter(isHere).map((step) => ({ ...step, size: sizes.get(step.id) ?? 0 }));
    const keeper = new Keeper(blobs, undefined);
    const files = await keepVersions(dir, items, { today, unsent, keeper, home, scratch });
    for (const step of round) {
      const isIts = (path: string): boolean => `${path}/`.startsWith(`${step.name}/`);
      const paths = step.mode === MODES.submodule ? [...files.keys()].filter(isIts) : [step.name];
      const kept = paths.filter((path) => files.has(path));
      chosen.set(
        keyOf(step),
        kept.map((path) => [path, files.get(path)!]),
      );
      const what = `its version in commit ${shortCommit(step.commit)}`;
      for (const held of today.heldBack.filter(({ path }) => isIts(path)))
        leftOut.push({ path: held.path, reason: reasonOf(held, what) });
      if (!isHere(step) || today.leftOut.some(({ path }) => isIts(path)))
        leftOut.push({ path: step.name, reason: `${what} has not been fetched` });
    }
    for (const { digest, size } of files.values()) if (!known.has(digest)) fresh.set(digest, size);
    const bytes = fresh.values().reduce((sum, size) => sum + size, 0);
    if (fresh.size > HISTORY_LIMITS.files || bytes > HISTORY_LIMITS.bytes) throw tooMuchHistory();
  }

  // What was moved to a name that is kept back is kept back under its earlier name too.
  const refused = new Set(
    versions.filter((step) => !chosen.get(keyOf(step))?.length).map(({ id }) => id),
  );
  for (const step of versions.filter(({ id }) => refused.has(id))) {
    const harmless = chosen.get(keyOf(step))?.filter(([, { digest }]) => known.has(digest));
    chosen.set(keyOf(step), harmless ?? []);
  }
  return chosen;
}

/** Where a version may not be sent, the commit keeps the one before it. */
export async function filesOfCommits(
  span: CommitSpan,
  commits: Commit[],
  around: Around,
): Promise<CommitFiles> {
  const steps = await stepsOf(span.dir, commits);
  const leftOut: LeftOut[] = [];
  const chosen = await choose(span, steps, around, leftOut);
  const byCommit = Map.groupBy(steps, ({ commit }) => commit);
  const overBase = new Map<string, Difference>();
  for (const { id, from } of commits) {
    const files = new Map(overBase.get(from));
    const own = byCommit.get(id) ?? [];
    for (const { name, mode, was } of own) {
      if (was.mode === MODES.submodule) {
        const all = [...around.base.keys(), ...files.keys()];
        for (const path of all) if (path.startsWith(`${name}/`)) files.set(path, null);
      } else if (mode === NO_MODE || mode === MODES.submodule) files.set(name, null);
    }
    for (const step of own)
      for (const [path, entry] of chosen.get(keyOf(step)) ?? []) files.set(path, entry);
    overBase.set(id, files);
    await pace();
  }
  return { overBase, leftOut };
}
