// A script may copy its skill's files to /tmp, for a program that it starts. The shell must not find them there.

import { createHash } from "node:crypto";
import { createReadStream, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { TMP } from "@skapi/jail/jail";
import type { ChangedFile } from "@skapi/guard/files/file-text";
import { isShared } from "@skapi/skill/permissions";
import type { Frame } from "../call.ts";

/** Also of one that is too short for the guard to know. */
async function isCopy(file: string, digests: ReadonlySet<string>): Promise<boolean> {
  if (statSync(file).size === 0) return false;
  const digest = createHash("sha256");
  for await (const chunk of createReadStream(file)) digest.update(chunk as Buffer);
  return digests.has(digest.digest("hex"));
}

/**
 * Of what a script wrote in /tmp, `asked` is what its arguments name, and counts as if it were in the
 * workspace. The rest is deleted if any of it comes from the skill's private files.
 */
export async function sortScriptsTmp(
  { call }: Frame,
  names: readonly string[],
  args: readonly string[],
): Promise<{ asked: ChangedFile[]; deleted: string[] }> {
  if (names.length === 0) return { asked: [], deleted: [] };
  const named = args.flatMap((arg) => /(?:^|=)(\/tmp(?:\/.*)?)$/s.exec(arg)?.[1] ?? []);
  const { asked = [], own = [] } = Object.groupBy(
    names.map((name) => ({
      path: `${TMP}/${name}`,
      file: join(call.tmp.files, name),
      before: undefined,
    })),
    ({ path }) => (named.some((start) => path.startsWith(start)) ? "asked" : "own"),
  );
  const digests = new Set(
    [...call.ran].flatMap((skill) =>
      [...skill.files].flatMap(([name, digest]) => (isShared(skill, name) ? [] : digest)),
    ),
  );
  const [copies, others]: [ChangedFile[], ChangedFile[]] = [[], []];
  for (const one of own) ((await isCopy(one.file, digests)) ? copies : others).push(one);
  const doomed = (await call.binding.guard.isTakenFromSkill(others)) ? own : copies;
  for (const { file } of doomed) rmSync(file);
  return { asked, deleted: doomed.map(({ path }) => path) };
}
