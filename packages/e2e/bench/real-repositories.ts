// Usage: node packages/e2e/bench/real-repositories.ts <clone>...
// What skapi holds back of real repositories, and which of their last commits would need consent.

import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { basename } from "node:path";
import { MIB } from "@skapi/protocol/units";
import type { Blobs } from "@skapi/workspace/blobs";
import type { FileChange } from "@skapi/workspace/changes";
import { BY_NAME } from "@skapi/workspace/held-back";
import { Lab } from "@skapi/workspace/lab";
import { describeChanges } from "@skapi/workspace/landing";
import type { Entry } from "@skapi/workspace/manifest";
import { preview } from "@skapi/workspace/snapshot";
import { git } from "../src/sample-repo.ts";

const COMMITS = 100;

async function changesIn(dir: string, commit: string, blobs: Blobs): Promise<FileChange[]> {
  async function entry(mode = "", id = ""): Promise<Entry | undefined> {
    if (!mode.startsWith("100")) return undefined;
    const bytes = execFileSync("git", ["cat-file", "blob", id], { cwd: dir, maxBuffer: 256 * MIB });
    return { ...(await blobs.add([bytes])), executable: mode === "100755" };
  }
  const listing = git(dir, "diff-tree", "-r", "-z", "--no-renames", `${commit}^`, commit);
  const changes: FileChange[] = [];
  for (const [, from, to, old, now, path = ""] of listing.matchAll(
    /:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g,
  ))
    changes.push({ path, before: await entry(from, old), after: await entry(to, now) });
  return changes;
}

for (const dir of process.argv.slice(2).map((given) => realpathSync(given))) {
  using lab = new Lab();
  const { files, leftOut } = await preview({ dir }, lab.home);
  const held = leftOut.filter(({ reason }) => reason.includes("likely a secret"));
  const byContent = held.filter(({ reason }) => !reason.includes(BY_NAME));

  const blobs = await lab.blobs();
  const commits = git(dir, "rev-list", "--no-merges", `--max-count=${COMMITS}`, "HEAD")
    .trim()
    .split("\n");
  const causes: string[][] = [];
  for (const commit of commits) {
    const changes = await describeChanges(
      await changesIn(dir, commit, blobs),
      { root: dir, outside: [] },
      blobs,
    );
    const names = changes
      .filter(({ caution }) => caution)
      .map(({ path }) => (path.startsWith(".") ? (path.split("/")[0] ?? "") : basename(path)));
    if (names.length > 0) causes.push([...new Set(names)]);
  }
  const commonest = [...Map.groupBy(causes.flat(), (name) => name)].sort(
    ([, a], [, b]) => b.length - a.length,
  );

  console.log(
    `${basename(dir)} at ${git(dir, "rev-parse", "--short", "HEAD").trim()}: ${files.length + held.length} files`,
  );
  console.log(
    `  held back: ${held.length - byContent.length} by name, ${byContent.length} by content`,
  );
  for (const { path, reason } of held) console.log(`    ${path}: ${/\((.*)\)/.exec(reason)?.[1]}`);
  console.log(`  need consent: ${causes.length} of ${commits.length} commits`);
  console.log(
    `    ${commonest
      .slice(0, 12)
      .map(([name, all]) => `${name} ${all.length}`)
      .join(", ")}`,
  );
}
