// The version of the caller's folder at a commit.

import { isWithin } from "@skapi/host/paths";
import { SkapiError } from "@skapi/protocol/errors";
import { checkLimits, type Choice } from "./choose.ts";
import { askGit, repositoryOf } from "./git.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { pace } from "./pace.ts";
import { PathSet } from "./paths.ts";
import { hasSecretName } from "./secrets.ts";

const PLAIN_FILE = /^100(644|755) blob (\w+) +(\d+)\t(.+)$/s;

export interface Committed {
  id: string;
  size: number;
  executable: boolean;
  wanted: boolean;
}

/** A commit's files under `dir`, less all that would be left out if it were there today. */
export async function chooseBase(
  dir: string,
  ref: string,
  today: Choice,
  home: string,
): Promise<Map<string, Committed>> {
  const top = repositoryOf(dir);
  if (top === undefined)
    throw new SkapiError("USAGE", `--base names a commit, and ${dir} is not in a git repository.`);
  const [commit] = await askGit(dir, [
    "rev-parse",
    "-q",
    "--verify",
    "--end-of-options",
    `${ref}^{commit}`,
  ]);
  if (commit === undefined)
    throw new SkapiError(
      "USAGE",
      `${top} has no commit ${ref}. In a shallow clone, fetch it first.`,
    );

  const rules = new IgnoreRules(top);
  const paths = new PathSet();
  const leftOut = new Set(today.leftOut.map(({ path }) => path));
  const files = new Map<string, Committed>();
  for (const line of await askGit(dir, ["ls-tree", "-r", "-z", "-l", commit.trim()])) {
    await pace();
    const [, mode, id, size, path] = PLAIN_FILE.exec(line) ?? [];
    if (id === undefined || path === undefined || leftOut.has(path)) continue;
    const full = `${dir}/${path}`;
    const verdict = rules.verdict(full);
    const wanted = verdict === "wanted";
    if (verdict === "ignored" || isWithin(home, full) || (!wanted && hasSecretName(full))) continue;
    if (paths.add(path) === undefined)
      files.set(path, { id, size: Number(size), executable: mode === "755", wanted });
  }

  // A file that was once committed by mistake is often ignored now. Git refuses a path behind a link.
  const gone = [...files.keys()].filter((path) => !today.files.has(path));
  const behindLink = (path: string): boolean =>
    leftOut.values().some((link) => isWithin(link, path));
  const asked = gone.filter((path) => !behindLink(path) || !files.delete(path));
  const input = asked.map((path) => `./${path}\0`).join("");
  const ignored = input
    ? await askGit(dir, ["check-ignore", "--no-index", "-z", "--stdin"], input)
    : [];
  for (const path of ignored) files.delete(path.replace(/^\.\//, ""));
  checkLimits(`The commit ${ref}`, files);
  return files;
}
