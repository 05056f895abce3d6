import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { daemonControl } from "@skapi/client/daemon";
import type { Home } from "@skapi/host/home/home";
import type { SharedFolder } from "@skapi/mcp/files";
import { SkapiError } from "@skapi/protocol/errors";
import { DAY, SECOND } from "@skapi/protocol/units";
import { type Command, InvalidArgumentError } from "commander";
import { type Cli, command } from "../cli.ts";
import { readSource } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { checkedRunRequest, type RunFlags, withRunOptions } from "../run-flags.ts";
import { note } from "../terminal.ts";
import { asCount, asDuration, asNonEmpty } from "../values.ts";

/** Many clients give up on a request after 60 s. */
const WAIT_MS = 50 * SECOND;

/** A client's settings pass through no shell. */
function expanded(path: string): string {
  return path.replace(/^~(?=\/|$)/, () => homedir());
}

export function sharedFolder(home: Home, given: string): SharedFolder {
  const dir = expanded(given);
  if (!existsSync(dir) || !statSync(dir).isDirectory()) {
    throw new SkapiError("USAGE", `--files takes a folder, and ${given} is none.`);
  }
  const real = realpathSync(dir);
  return { dir: real, home: home.dir, read: (path) => readSource(home, path, real) };
}

function asNameLength(text: string): number {
  const length = asCount(text);
  if (length >= 24 && length <= 64) return length;
  throw new InvalidArgumentError("Give a number from 24 to 64.");
}

interface Flags extends RunFlags {
  files?: string;
  wait?: number;
  timeout?: number;
  nameLength?: number;
}

export function mcpCommand(cli: Cli): Command {
  const made = command(
    "mcp",
    "Offer your peers' skills to an MCP client, as tools, on standard input and output.",
    "claude mcp add skapi -- skapi mcp",
    "claude mcp add skapi -- skapi mcp --files .",
    'claude mcp add skapi -- skapi mcp --files . --run "npm test"',
  )
    .option(
      "--files <dir>",
      "let the model send files from this folder, and apply changes to them",
      asNonEmpty,
    )
    .option("--wait <duration>", "answer with a job after this long (default: 50s)", asDuration)
    .option("--timeout <duration>", "limit the whole of each call", asDuration)
    .option(
      "--name-length <n>",
      "the longest name of a tool (default: what the client takes, at most 64)",
      asNameLength,
    );
  return withRunOptions(made).action(async (flags: Flags) => {
    const files = flags.files === undefined ? undefined : sharedFolder(cli.home, flags.files);
    if (flags.run && files === undefined)
      throw new SkapiError("USAGE", "--run works on the files that are sent, so it needs --files.");
    const run = await checkedRunRequest({ ...flags, runWith: flags.runWith?.map(expanded) });
    if (process.stdin.isTTY) note("This is for an MCP client to start. See: skapi mcp --help");
    const { serveMcp } = await import("@skapi/mcp/server");
    const server = serveMcp({
      control: daemonControl(cli.home),
      wake: () => cli.control(),
      files,
      run,
      waitMs: Math.min(flags.wait ?? WAIT_MS, DAY),
      timeoutMs: flags.timeout,
      nameLength: flags.nameLength,
      log: note,
    });
    interruption().addEventListener("abort", () => void server.close());
  });
}
