// A process may end between any two looks at it, so a look that fails has found nothing.
import { readdirSync, readFileSync, statfsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { unlessThrown } from "@skapi/protocol/result";
import { KIB } from "@skapi/protocol/units";
import type { Consumption } from "./jail.ts";
import { pacer } from "@skapi/host/pace";

/** What the kernel spends on a file in memory, even an empty one. */
const INODE_BYTES = KIB;

/** The jail's own /proc lists its processes and no others. */
function processesOf(first: number): string[] {
  const proc = `/proc/${first}/root/proc`;
  return readdirSync(proc)
    .filter((name) => /^\d+$/.test(name))
    .map((name) => `${proc}/${name}`);
}

function sumOf(status: string, fields: RegExp): number {
  return status.matchAll(fields).reduce((sum, [, amount]) => sum + Number(amount), 0);
}

/** A process whose first thread has ended shows its memory only in the others. */
function statusOf(process: string): string {
  const status = readFileSync(`${process}/status`, "latin1");
  if (status.includes("\nRssAnon:")) return status;
  return readFileSync(`${process}/task/${readdirSync(`${process}/task`).at(-1)}/status`, "latin1");
}

function memoryIn(status: string): number {
  return KIB * sumOf(status, /^(?:RssAnon|RssShmem|VmSwap|VmPTE):\s*(\d+)/gm);
}

/** What others have a share in, as after a fork. The kernel walks every page to tell. */
async function othersShare(process: string): Promise<number> {
  const pages = await readFile(`${process}/smaps_rollup`, "latin1").catch(() => "");
  if (!pages.includes("\nPss_Anon:")) return 0;
  return KIB * (sumOf(pages, /^Anonymous:\s*(\d+)/gm) - sumOf(pages, /^Pss_Anon:\s*(\d+)/gm));
}

/** `first` is the id, outside the jail, of its first process. Throws if that cannot be seen. */
export async function linuxUsage(
  first: number,
  memoryFolders: readonly string[],
  mostProcesses: number,
  roughUpTo: number,
): Promise<Consumption> {
  const all = processesOf(first);
  if (all.length > mostProcesses) return { memoryBytes: 0, processes: all.length };
  const usage = { memoryBytes: 0, processes: 0 };
  for (const process of all) {
    const status = unlessThrown(() => statusOf(process)) ?? "";
    usage.memoryBytes += memoryIn(status);
    usage.processes += sumOf(status, /^Threads:\s*(\d+)/gm);
  }
  if (usage.memoryBytes > roughUpTo && all.length > 1) {
    usage.memoryBytes = 0;
    for (const process of all) {
      const shared = await othersShare(process);
      // Afterwards, so that one which has just ended counts for nothing.
      const whole = memoryIn(unlessThrown(() => statusOf(process)) ?? "");
      usage.memoryBytes += Math.max(0, whole - shared);
    }
  }
  for (const folder of memoryFolders) {
    const { blocks, bfree, bsize, files, ffree } = statfsSync(`/proc/${first}/root${folder}`);
    usage.memoryBytes += (blocks - bfree) * bsize + (files - ffree) * INODE_BYTES;
  }
  return usage;
}

export async function deletedButOpenBytes(
  first: number,
  devices: readonly number[],
): Promise<number> {
  const sizes = new Map<number, number>();
  const pause = pacer();
  for (const process of unlessThrown(() => processesOf(first)) ?? []) {
    for (const descriptor of unlessThrown(() => readdirSync(`${process}/fd`)) ?? []) {
      const stats = unlessThrown(() => statSync(`${process}/fd/${descriptor}`));
      if (stats?.nlink === 0 && devices.includes(stats.dev)) sizes.set(stats.ino, stats.size);
      await pause();
    }
  }
  return sizes.values().reduce((sum, size) => sum + size, 0);
}

/** The kernel lets a jail's first process finish dying only after all the others. */
export function hasExited(first: number): boolean {
  return unlessThrown(() => /\) [ZX] /.test(readFileSync(`/proc/${first}/stat`, "latin1"))) ?? true;
}
