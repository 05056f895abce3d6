import { execFile, spawn } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
// The package's own entry point starts network proxies, and keeps one policy for a whole process.
import { wrapCommandWithSandboxMacOS } from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { isWithin } from "@skapi/host/paths";
import { shellWord } from "@skapi/protocol/shell";
import { KIB, SECOND } from "@skapi/protocol/units";
import { type Cell, gate, type Jail, type JailLimits, type Consumption } from "./jail.ts";
import { removeTree } from "./tidy.ts";

const SYSTEM = [
  ["/bin", "/sbin", "/usr", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot"],
  ["/Library/Developer", "/Library/Fonts", "/Library/Frameworks", "/Applications/LibreOffice.app"],
  ["/opt/homebrew", "/private/var/select", "/private/var/db/timezone"],
  ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/fd"],
].flat();
const OWNERS_IN_SYSTEM = ["/usr/local", "/opt/homebrew"].flatMap((prefix) => [
  `${prefix}/etc`,
  `${prefix}/var`,
]);

/** Nothing here dies with its parent, so a watcher ends the group when the parent's pipe closes. */
const END_WITH_PARENT = "{ (read -r _ <&3; kill -9 0) >&- 2>&- & }";

/** The shell command that runs the cell's program under macOS's own sandbox, Seatbelt. */
export function seatbeltCommand(cell: Cell, limits: JailLimits, scratch: string): string {
  const writable = [cell.workspace.source, scratch, ...(cell.tmp ? [cell.tmp.source] : [])];
  // The rest is denied already, and denying the home again would close the workspace inside it.
  const concealed = cell.concealed.filter((path) =>
    [...SYSTEM, ...cell.installations].some((folder) => isWithin(folder, path)),
  );
  const env = Object.entries({ ...cell.env, HOME: scratch, TMPDIR: cell.tmp?.source ?? scratch });
  const argv = ["/usr/bin/env", "-i", ...env.map((pair) => pair.join("=")), ...cell.argv];
  return wrapCommandWithSandboxMacOS({
    command: `exec ${gate(argv, limits, [END_WITH_PARENT]).map(shellWord).join(" ")}`,
    commandId: "skapi",
    binShell: "/bin/sh",
    needsNetworkRestriction: true,
    readConfig: {
      denyOnly: ["/"],
      literalDenyOnly: [...concealed, ...OWNERS_IN_SYSTEM],
      literalAllowWithinDeny: [
        ...SYSTEM,
        ...cell.installations,
        ...cell.readable.map(({ source }) => source),
        ...writable,
      ],
    },
    writeConfig: { allowOnly: ["/dev/null"], literalAllowOnly: writable, denyWithinAllow: [] },
  });
}

async function groupUsage(group: number | undefined): Promise<Consumption> {
  const { stdout } = await promisify(execFile)("/bin/ps", ["-A", "-o", "pgid=,rss="]);
  const sizes = stdout
    .split("\n")
    .map((line) => line.trim().split(/\s+/).map(Number))
    .filter(([id]) => id === group)
    .map(([, size = 0]) => size * KIB);
  return { processes: sizes.length, memoryBytes: sizes.reduce((sum, size) => sum + size, 0) };
}

export function seatbelt(): Jail {
  return {
    name: "sandbox-runtime",
    whyUnsealed: "On macOS a program has all the rights of the script that starts it.",
    pathOf: (mount) => mount.source,
    start(cell, limits) {
      const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skapi-jail-")));
      const child = spawn("/bin/sh", ["-c", `exec ${seatbeltCommand(cell, limits, scratch)}`], {
        cwd: cell.workspace.source,
        env: { PATH: "/usr/bin:/bin" },
        stdio: ["pipe", "pipe", "pipe", "pipe"],
        detached: true,
      });
      // A program need not read its input.
      child.stdin.on("error", () => {}).end(cell.stdin);
      return {
        child,
        stdout: child.stdout,
        stderr: child.stderr,
        usage: () => groupUsage(child.pid),
        unlistedBytes: async () => 0,
        async end() {
          try {
            if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
          } catch {
            // The group is already empty.
          }
          // A process that has left the group would keep these open for ever.
          const streams = [child.stdout, child.stderr, child.stdio[3]];
          setTimeout(() => streams.forEach((stream) => stream?.destroy()), SECOND).unref();
          await removeTree(scratch);
        },
      };
    },
  };
}
