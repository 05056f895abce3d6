import { existsSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "@skapi/protocol/units";

// SQLite must write before it can delete, so a start on a full disk needs some room to make more.

const RESERVE_BYTES = 4 * MIB;

function reservePath(dir: string): string {
  return join(dir, "reserve");
}

function freeBytes(dir: string): number {
  const { bavail, bsize } = statfsSync(dir);
  return bavail * bsize;
}

export function hasNoRoom(dir: string): boolean {
  return existsSync(dir) && freeBytes(dir) < MIB;
}

/** Gives up the room that a home has set aside, if its disk is all but full. */
export function drawOnReserve(dir: string): void {
  if (freeBytes(dir) < RESERVE_BYTES) rmSync(reservePath(dir), { force: true });
}

/** Sets the room aside, if the disk can spare it. */
export function keepReserve(dir: string): void {
  if (existsSync(reservePath(dir)) || freeBytes(dir) < 3 * RESERVE_BYTES) return;
  // Not by `import`, since every command loads this file.
  const { randomBytes } = process.getBuiltinModule("node:crypto");
  // Zeros would take no room on a disk that compresses.
  writeFileSync(reservePath(dir), randomBytes(RESERVE_BYTES), { mode: 0o600 });
}
