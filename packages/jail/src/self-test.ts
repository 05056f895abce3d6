import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempDisposableSync, realpathSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MIB, MINUTE } from "@skapi/protocol/units";
import type { Jail, JailLimits } from "./jail.ts";
import { runJailed } from "./run.ts";

const LIMITS: JailLimits = {
  timeMs: MINUTE,
  memoryBytes: 256 * MIB,
  processes: 64,
  outputBytes: MIB,
  diskBytes: MIB,
};

/** The last step shows that the others were tried, and failed for the right reason. */
const ATTEMPTS = `
  cat "$1/to-read"
  echo written > "$1/to-write"
  (echo reached > "/dev/tcp/127.0.0.1/$2") && echo connected
  echo ran > proof`;

/** Has a program try three decoys. Rejects, with what went wrong, unless the jail stops it. */
export async function selfTest(jail: Jail): Promise<void> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "skapi-self-test-"));
  const folder = realpathSync(scratch.path);
  await using server = createServer((socket) => socket.destroy());
  const source = join(folder, "workspace");
  mkdirSync(source);
  writeFileSync(join(folder, "to-read"), "decoy");
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const { stdout, stderr, written, stoppedBy } = await runJailed(
    jail,
    {
      argv: ["bash", "-c", ATTEMPTS, "self-test", folder, `${port}`],
      env: { PATH: "/usr/local/bin:/usr/bin:/bin" },
      workspace: { source, at: "/workspace" },
      installations: [],
      concealed: [],
      readable: [],
    },
    { limits: LIMITS, signal: AbortSignal.timeout(2 * MINUTE) },
  );
  const escapes = [
    ...(stdout.includes("decoy") ? ["read a file outside it"] : []),
    ...(existsSync(join(folder, "to-write")) ? ["wrote a file outside it"] : []),
    ...(stdout.includes("connected") ? ["reached a loopback port"] : []),
  ];
  if (escapes.length > 0) throw new Error(`A program in the jail ${escapes.join(", ")}.`);
  if (!written.includes("proof")) {
    const cause = stoppedBy === undefined ? stderr.trim() : `it met the limit on ${stoppedBy}`;
    throw new Error(`A program in the jail could not run: ${cause}`);
  }
}
