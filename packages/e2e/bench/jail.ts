// What a command costs in the jail, beside bare bubblewrap:
//   node packages/e2e/bench/jail.ts
import { execFile } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { assembleKit, equip } from "@skapi/jail/kit";
import { openJail } from "@skapi/jail/open";
import { runJailed } from "@skapi/jail/run";
import { MIB, MINUTE } from "@skapi/protocol/units";
import { summarise, timed } from "@skapi/showcase/bench/statistics";
import { TestFolder } from "@skapi/testkit/test-folder";

const ALLOWED_RATIO = 1.5;
const RUNS = 60;
const limits = {
  timeMs: MINUTE,
  memoryBytes: 1024 * MIB,
  processes: 256,
  outputBytes: MIB,
  diskBytes: 1024 * MIB,
};

await using folder = new TestFolder();
const [jail, kit] = [
  await openJail(),
  await assembleKit(join(folder.dir, "store"), { python: [], npm: [] }),
];
if (!jail.ok) throw new Error(jail.error);
const equipment = await equip(jail.value, kit, []);

/** The least that bubblewrap needs to run the same command in new namespaces. */
function bare(source: string, argv: string[]): Promise<unknown> {
  const options = [
    ["--unshare-all", "--die-with-parent", "--proc", "/proc", "--dev", "/dev"],
    ...["/usr", "/bin", "/lib", "/lib64", ...equipment.installations].map((path) => [
      "--ro-bind-try",
      path,
      path,
    ]),
    ["--bind", source, "/workspace", "--setenv", "PATH", equipment.env["PATH"]!],
  ];
  return promisify(execFile)("bwrap", [...options.flat(), ...argv]);
}

const jailed = async (source: string, argv: string[]): Promise<void> => {
  const cell = { ...equipment, argv, workspace: { source, at: "/workspace" } };
  const signal = new AbortController().signal;
  const { exitCode, stderr } = await runJailed(jail.value, cell, { limits, signal });
  if (exitCode !== 0) throw new Error(stderr);
};

/** In turns, so that both meet the same load. */
async function compare(command: string, files: number) {
  const source = join(folder.dir, `workspace-${files}`);
  mkdirSync(source, { recursive: true });
  for (let at = 0; at < files; at++) folder.file(`workspace-${files}/${at % 50}/${at}`, "text");
  const samples: number[][] = [[], []];
  for (let run = 0; run < RUNS; run++) {
    for (const [at, way] of [bare, jailed].entries()) {
      samples[at]!.push(await timed(() => way(source, ["bash", "-c", command])));
    }
  }
  const [bareMs, jailMs] = samples.map((one) => summarise(one).p50Ms) as [number, number];
  const round = (value: number): number => Number(value.toFixed(2));
  return {
    command,
    files,
    bareMs: round(bareMs),
    jailMs: round(jailMs),
    ratio: round(jailMs / bareMs),
  };
}

const rows = [await compare("true", 10), await compare("python3 -c pass", 10)];
console.table([...rows, await compare("true", 5000)]);
if (rows.some(({ ratio }) => ratio > ALLOWED_RATIO)) {
  console.error(`A command costs more than ${ALLOWED_RATIO} times what bare bubblewrap does.`);
  process.exitCode = 1;
}
