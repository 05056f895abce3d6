// Runs the ripgrep that is installed with skapi. It needs no jail, since it only reads, and no
// argument of a model's is taken for an option.

import { spawn } from "node:child_process";
import { pace } from "@skapi/host/pace";

/** Nothing in the folder, above it or in the owner's settings changes a search. */
const ALWAYS = ["--no-config", "--no-ignore", "--hidden", "--no-follow", "--no-mmap"];
const OUTPUT = ["--no-messages", "--null", "--color=never"];
const MAX_COMPLAINT_LENGTH = 64_000;
const MAX_NAMES = 500_000;

/** Where ripgrep runs, and until when. */
export interface Searching {
  dir: string;
  signal: AbortSignal;
  /** Set once a file or a folder was left unfinished. */
  hasGaps: boolean;
}

/** What ripgrep says of a pattern, a glob or a type that it does not take. */
export class Complaint extends Error {}

/** Its output, in pieces that end with each of `ends` in turn. To stop reading ends it. */
export async function* ripgrep(
  searching: Searching,
  args: readonly string[],
  ends: string,
): AsyncGenerator<Buffer[]> {
  // The import fails on a platform that has no build, where all else must still work.
  const { rgPath } = await import("@vscode/ripgrep").catch(() => {
    throw new Error("Nothing can be searched: ripgrep is not installed with skapi.");
  });
  const { dir: cwd, signal } = searching;
  signal.throwIfAborted();
  const child = spawn(rgPath, [...ALWAYS, ...OUTPUT, ...args], {
    cwd,
    env: {},
    signal,
    killSignal: "SIGKILL",
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = new Promise((resolve) => child.on("error", () => {}).on("close", resolve));
  let complaint = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = (complaint + text).slice(-MAX_COMPLAINT_LENGTH);
  });
  try {
    const [record, started]: [Buffer[], Buffer[]] = [[], []];
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) {
      let at = 0;
      for (let end; (end = chunk.indexOf(ends.charCodeAt(record.length), at)) >= 0; at = end + 1) {
        const last = chunk.subarray(at, end);
        record.push(started.length > 0 ? Buffer.concat([...started.splice(0), last]) : last);
        if (record.length === ends.length) yield record.splice(0);
      }
      started.push(chunk.subarray(at));
      await pace();
    }
    const status = await closed;
    signal.throwIfAborted();
    if (status === 2 && complaint !== "")
      throw new Complaint(complaint.replace(/^rg: /, "").trim());
    if (status === 2) searching.hasGaps = true;
    else if (status !== 0 && status !== 1) throw new Error("The search could not be finished.");
  } finally {
    child.kill("SIGKILL");
    await closed;
  }
}

/** The plain files under the folder that these options pick, in the same order every time. */
export async function pickedFiles(
  searching: Searching,
  args: readonly string[],
): Promise<string[]> {
  // With NUL for each slash, a folder's files stay together.
  const keys: string[] = [];
  const all = [...args, "--glob=!.git/", "--threads=4", "--", "."];
  for await (const [name] of ripgrep(searching, all, "\0")) {
    if (keys.push(name?.toString("utf8", "./".length).replaceAll("/", "\0") ?? "") > MAX_NAMES)
      throw new Error("There are too many files. Narrow the pattern or the path.");
  }
  return keys.sort().map((key) => key.replaceAll("\0", "/"));
}
