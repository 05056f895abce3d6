import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempDisposableSync, realpathSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { LAUNCHER_FAILURE_EXIT } from "@deepseek-ai/node-addon-system/landlock-run";
import { messageOf } from "@skapi/protocol/errors";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { type Jail, type JailLimits, SEALED_MODE, UNLISTED } from "./jail.ts";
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

const SEALED_SCRIPT = `
  command cat "$0" && echo escaped
  ls ${UNLISTED} && echo escaped
  echo ran`;
const BARE = {
  env: { PATH: "/usr/local/bin:/usr/bin:/bin" },
  installations: [],
  concealed: [],
  readable: [],
};

/** Has a sealed script start a program that tries to read it. Gives what is wrong, if anything. */
export async function testSeal(jail: Jail): Promise<string | undefined> {
  using scratch = mkdtempDisposableSync(join(tmpdir(), "skapi-self-test-"));
  const [source = "", workspace = ""] = ["skill", "workspace"].map((name) =>
    join(scratch.path, name),
  );
  for (const folder of [source, workspace]) mkdirSync(folder);
  writeFileSync(join(source, "test.sh"), SEALED_SCRIPT, { mode: SEALED_MODE });
  const folder = { source, at: `${UNLISTED}/sealed` };
  const { stdout, stderr, exitCode } = await runJailed(
    jail,
    {
      ...BARE,
      argv: ["bash", `${folder.at}/test.sh`],
      workspace: { source: workspace, at: "/workspace" },
      sealed: { folder, interpreters: new Map([["test.sh", "/bin/bash"]]) },
    },
    { limits: LIMITS, signal: AbortSignal.timeout(2 * MINUTE) },
  ).catch((error: unknown) => ({ stdout: "", stderr: messageOf(error), exitCode: 1 }));
  if (stdout === "ran\n") return undefined;
  if (exitCode === LAUNCHER_FAILURE_EXIT)
    return "This kernel has no Landlock. It needs Linux 5.13 or later, with landlock in its lsm= list.";
  return stdout.includes("escaped")
    ? "In the self-test, a program that a script started could see the script."
    : `In the self-test, a script could not run: ${stderr.trim()}`;
}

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
      workspace: { source, at: "/workspace" },
      ...BARE,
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
