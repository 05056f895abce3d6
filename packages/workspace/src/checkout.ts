// A commit's files as git would write them here, without running any of the repository's programs.

import { existsSync, readFileSync, statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { KIB } from "@skapi/protocol/units";
import type { Content } from "@skapi/protocol/wire/files";
import { askGit, type GitOptions, revParse } from "./git.ts";

const LFS_POINTER =
  /^version https:\/\/git-lfs\S+\n(?:.*\n)*?oid sha256:([\da-f]{64})\nsize (\d+)\n/;

export type GitSettings = NonNullable<GitOptions["settings"]>;

/** A filter is a program, and may fetch from a remote. */
export async function quietSettings(dir: string): Promise<GitSettings> {
  const keys = await askGit(dir, ["config", "-z", "--name-only", "--get-regexp", "^filter\\."]);
  return [
    ...keys.map((key): GitSettings[number] => [key, key.endsWith(".required") ? "false" : ""]),
    ["core.hooksPath", "/dev/null"],
    ["core.splitIndex", "false"],
    ["diff.autoRefreshIndex", "true"],
  ];
}

/** Writes blobs under `scratch`, and says where. `paths` are relative to `dir`, in the repository at `top`. */
export async function checkOut(
  top: string,
  dir: string,
  blobs: [path: string, id: string][],
  quiet: GitSettings,
  scratch: string,
): Promise<string> {
  const [index, prefix] = [join(scratch, "index"), relative(top, dir)];
  const settings: GitSettings = [...quiet, ["core.sparseCheckout", "false"]];
  const input = blobs.map(([path, id]) => `100644 ${id}\t${join(prefix, path)}\0`).join("");
  await askGit(top, ["update-index", "-z", "--index-info"], { input, index, settings });
  await askGit(top, ["checkout-index", "--all", `--prefix=${scratch}/files/`], { index, settings });
  return join(scratch, "files", prefix);
}

/** What a file stands for, if it is a pointer of Git LFS. */
export function pointedTo(file: string): Content | undefined {
  const text = statSync(file).size < KIB ? readFileSync(file, "utf8") : "";
  const [, digest, size] = LFS_POINTER.exec(text) ?? [];
  return digest === undefined ? undefined : { digest, size: Number(size) };
}

/** Undefined if it has not been fetched. */
export async function lfsObject(dir: string, { digest }: Content): Promise<string | undefined> {
  const common = resolve(dir, (await revParse(dir, "--git-common-dir")) ?? "");
  const file = join(common, "lfs/objects", digest.slice(0, 2), digest.slice(2, 4), digest);
  return existsSync(file) ? file : undefined;
}

/**
 * The line ending of each file whose endings git sets aside when it compares. An editor may have
 * saved it with other ones than a checkout gives.
 */
export async function endingsIn(dir: string, paths: string[]): Promise<Map<string, string>> {
  const [auto] = await askGit(dir, ["config", "-z", "core.autocrlf"]);
  const endings = new Map<string, string>();
  // Git reads each file that it is asked about, and a command line has only so much room.
  for (let at = 0; at < paths.length; at += 100) {
    const asked = [
      "--literal-pathspecs",
      "ls-files",
      "-z",
      "--eol",
      "--",
      ...paths.slice(at, at + 100),
    ];
    for (const line of await askGit(dir, asked)) {
      const [, ending, attributes = "", path] =
        /^i\/lf +w\/(\w*lf) +attr\/(.*?) *\t(.+)$/s.exec(line) ?? [];
      const isSetAside = attributes ? attributes !== "-text" : /^(true|input)$/i.test(auto ?? "");
      if (path !== undefined && isSetAside) endings.set(path, ending === "crlf" ? "\r\n" : "\n");
    }
  }
  return endings;
}

export function* withEnding(chunks: Iterable<Buffer>, ending: string): Generator<Buffer> {
  const text = Array.from(chunks, (chunk) => chunk.toString("latin1")).join("");
  yield Buffer.from(text.replaceAll(/\r?\n/g, ending), "latin1");
}
