import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shippedPath } from "@skapi/host/shipped";
import { connectDaemon } from "@skapi/sdk/index";
import { timed } from "@skapi/showcase/bench/statistics";
import { startStubModel, type ToolCall } from "@skapi/testkit/stub-model";
import { connect, type Net } from "../../src/net.ts";
import { edit, read } from "../../src/play.ts";
import { git } from "../../src/sample-repo.ts";
import { BODY, interleave } from "./contenders.ts";
import { installedNet } from "./releases.ts";
import type { Findings } from "./report.ts";
import { amountRow, repeat } from "./runs.ts";

const FILES = 2000;
const STEPS = 30;
const SOURCE = shippedPath("packages/e2e/node_modules/es-toolkit");

/** Real source files. Returns their names. */
function copySources(net: Net): string[] {
  const names = globSync("dist/**/*.{js,mjs}", { cwd: SOURCE }).sort().slice(0, FILES);
  const others = globSync("dist/**/*.ts", { cwd: SOURCE }).slice(0, FILES - names.length);
  for (const name of [...names, ...others])
    net.file(`repo/${name}`, `// To do\n${readFileSync(join(SOURCE, name), "utf8")}`);
  git(join(net.dir, "repo"), "init");
  return names;
}

/** A listing, four searches of every file, sixteen reads and eight edits. The answer is the last step. */
function plan(names: string[]): ToolCall[] {
  const searches = ["debounce", "function \\w+Async", "Symbol\\.iterator", "no such text"];
  return [
    { name: "Glob", input: { pattern: "**/*chunk*" } },
    ...searches.flatMap((pattern, round) => {
      const files = [0, 1, 2, 3].map((at) => names[(97 * (4 * round + at)) % names.length] ?? "");
      const edits = files.slice(0, 2).map((file) => edit(file, "// To do", "// Done"));
      return [{ name: "Grep", input: { pattern } }, ...files.map(read), ...edits];
    }),
  ];
}

export async function steps(): Promise<Findings> {
  const { perStep } = await repeat(async () => {
    await using model = await startStubModel(() => "");
    await using net = await installedNet();
    const [owner, caller] = await Promise.all([
      net.agent("owner", { env: model.env }),
      net.agent("caller"),
    ]);
    await owner.serve([net.skill("fix", { body: BODY })]);
    await connect(caller, owner);
    const library = await connectDaemon({ home: caller.home.dir });
    const calls = plan(copySources(net));
    model.script = ({ toolResults }) => {
      model.requests.length = 0;
      const next = calls[toolResults.length];
      return next ? { calls: [next] } : `${toolResults.length + 1} steps`;
    };
    const workspace = { dir: join(net.dir, "repo") };
    const { call } = await interleave(7, {
      async call() {
        const before = process.cpuUsage();
        const ms = await timed(async () => {
          const output = await library.call("owner", "fix", { request: "Fix it" }, { workspace });
          if (output.result !== `${STEPS} steps`) throw new Error(JSON.stringify(output));
        });
        // This process is the model, which takes time to read each request.
        const { user, system } = process.cpuUsage(before);
        return [ms - (user + system) / 1000];
      },
    });
    return { perStep: call / STEPS };
  });
  const what = "A call of 30 steps over 2,000 files, for each step";
  return { rows: [amountRow(what, perStep, "ms", { atMost: 10 })] };
}
