// Which of the files that differ from a commit a reviewer was not shown.

import { dirname, join } from "node:path";
import { commitOf } from "./base.ts";
import { quietSettings } from "./checkout.ts";
import { askGit, repositoryOf } from "./git.ts";
import { IGNORE_FILE, IgnoreRules } from "./ignore-rules.ts";
import { type Manifest, NO_FILES } from "./manifest.ts";
import { foldersOf } from "./paths.ts";
import { whereaboutsOf } from "./whereabouts.ts";

const DELETED_FILE = /^:100\d+ \d+ \w+ \w+ D/;

/** Those of the commit, since the change under review may have added a rule to hide itself. */
async function rulesAt(top: string, commit: string): Promise<IgnoreRules> {
  const names = await askGit(top, ["ls-tree", "-r", "-z", "--name-only", commit]);
  const texts = new Map<string, string>();
  for (const name of names.filter((one) => `/${one}`.endsWith(`/${IGNORE_FILE}`))) {
    const [text = ""] = await askGit(top, ["cat-file", "blob", `${commit}:${name}`]);
    texts.set(dirname(join(top, name)), text);
  }
  return IgnoreRules.ofTexts(texts);
}

interface Shown {
  sent: Manifest;
  base: Manifest;
  /** The paths whose version at the commit was held back as a secret. */
  secretAtBase: string[];
}

/** A secret that is only deleted is none of them, and nor is what the commit's own rules keep back. */
export async function changedAndKeptBack(
  dir: string,
  commit: string,
  { sent, base, secretAtBase }: Shown,
): Promise<string[]> {
  const comparing = ["diff", "--raw", "-z", "--relative", "--no-renames", "--no-ext-diff"];
  const settings = await quietSettings(dir);
  const [raw, untracked, rules] = await Promise.all([
    askGit(dir, [...comparing, "--ignore-submodules=dirty", commit, "--"], { settings }),
    askGit(dir, ["ls-files", "-z", "--others", "--exclude-standard"]),
    rulesAt(repositoryOf(dir) ?? dir, commit),
  ]);
  const shown = new Set([...sent.keys()].flatMap((path) => [path, ...foldersOf(path)]));
  const isShown = (path: string, status = ""): boolean =>
    status.endsWith("D")
      ? !DELETED_FILE.test(status) || base.has(path) || secretAtBase.includes(path)
      : shown.has(path) || shown.has(`${path}/`);
  return [
    ...raw.filter((path, at) => at % 2 === 1 && !isShown(path, raw[at - 1])),
    ...untracked.filter((path) => !isShown(path)),
  ].filter((path) => rules.verdict(join(dir, path)) !== "ignored");
}

/** All that a review of `dir` against `ref` has to be shown. */
export async function changedSince(dir: string, ref: string): Promise<string[]> {
  const real = whereaboutsOf({ dir })!.place.root;
  const nothing = { sent: NO_FILES, base: NO_FILES, secretAtBase: [] };
  return changedAndKeptBack(real, await commitOf(real, ref), nothing);
}
