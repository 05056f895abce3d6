import { execFileSync } from "node:child_process";
import { chmodSync, constants, mkdtempDisposableSync, openSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Holds a file without opening it for reading or writing. Node has no name for it. */
export const O_PATH = 0o10000000;

/** Deleted named pipes. Making one takes a process, so each is used again. */
const idle: number[] = [];

function makeNamedPipe(): number {
  using folder = mkdtempDisposableSync(join(tmpdir(), "skapi-pipe-"));
  const pipe = join(folder.path, "pipe");
  execFileSync("/bin/sh", ["-c", 'mkfifo "$0"', pipe], { env: {} });
  return openSync(pipe, O_PATH);
}

/**
 * A real pipe. What Node gives a child is a socket, on which `echo > /dev/stderr` fails. The
 * caller closes `writeEnd` once the child has it.
 */
export function openPipe(): { reader: Socket; writeEnd: number } {
  const held = idle.pop() ?? makeNamedPipe();
  const path = `/proc/self/fd/${held}`;
  // Its last user may have changed that.
  chmodSync(path, 0o600);
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(path, constants.O_WRONLY);
  const reader = new Socket({ fd, readable: true, writable: false });
  // Only the end of its data shows that no writer is left.
  reader.once("end", () => idle.push(held));
  return { reader, writeEnd };
}
