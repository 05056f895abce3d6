import { createReadStream, statSync } from "node:fs";
import { homedir } from "node:os";
import type { Readable } from "node:stream";
import { decodeText, errnoOf } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isJsonObject, type JsonObject } from "@skapi/protocol/json";
import { refuseInexact } from "@skapi/protocol/json-text";
import { formatSize, MIB } from "@skapi/protocol/units";
import { pastLimit } from "@skapi/protocol/wire/payload";
import { note, warnLabelled } from "./terminal.ts";
import { realHome } from "./workspace-flags.ts";

/** What a command line gives a skill. The schema decides what type each of `fields` has. */
export interface TypedInput {
  input: JsonObject;
  fields: [string, string][];
}

/** Below this the core alone checks the size, which spares a small call the loading of YAML. */
const SMALL_BYTES = MIB;

/** The most that a home can allow. Much deeper, a value could not even be handed to the core. */
const MAX_DEPTH = 512;

/** Another name for standard input or a pipe. */
const DESCRIPTOR = /^\/dev\/(stdin$|fd\/)/;

const READ_FAULTS: Record<string, string> = {
  ENOENT: "there is no such file. For text that starts with @, write @@",
  EISDIR: "it is a folder, not a file",
  EACCES: "you have no permission to read it",
};

async function checkSize(home: Home, name: string, bytes: number): Promise<number> {
  if (bytes <= SMALL_BYTES) return SMALL_BYTES;
  const limit = (await import("@skapi/host/home/config")).loadConfig(home).limits.payload;
  if (bytes <= limit) return limit;
  throw new SkapiError("TOO_LARGE", `${name} is over the limit of ${formatSize(limit)}.`);
}

/** What the user pipes in is theirs to choose, as is what they type. */
async function readStream(home: Home, name: string, stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let [bytes, allowed] = [0, SMALL_BYTES];
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > allowed) allowed = await checkSize(home, name, bytes);
  }
  return Buffer.concat(chunks);
}

async function readPath(home: Home, name: string, path: string, root: string): Promise<Buffer> {
  const stats = statSync(path);
  if (!stats.isFile() || DESCRIPTOR.test(path))
    return readStream(home, name, createReadStream(path));
  await checkSize(home, name, stats.size);
  const { readToSend } = await import("@skapi/workspace/snapshot");
  return readToSend(path, root, realHome(home));
}

/**
 * A file, a pipe, or with `-` standard input. Stops reading at the home's limit on payloads. A file
 * is refused if a workspace in `root` would leave it out.
 */
export async function readSource(
  home: Home,
  source: string,
  root = process.cwd(),
): Promise<string> {
  const name = source === "-" ? "standard input" : source;
  if (source === "-" && process.stdin.isTTY) note("Reading standard input. End it with Ctrl-D.");
  // No shell expands the tilde in `key=@~/file`.
  const path = source.replace(/^~(?=\/)/, () => homedir());
  const reading =
    source === "-" ? readStream(home, name, process.stdin) : readPath(home, name, path, root);
  const bytes = await reading.catch((error: unknown) => {
    if (error instanceof SkapiError) throw error;
    const cause = READ_FAULTS[errnoOf(error) ?? ""] ?? messageOf(error);
    throw new SkapiError("BAD_FILE", `Cannot read ${name}: ${cause}.`);
  });
  return decodeText(bytes, name, {
    warn: warnLabelled,
    ifBinary: "To send it as it is, use: skapi call <peer> <skill> --file <path>",
  });
}

function parseObject(text: string, source: string): JsonObject {
  const excess = pastLimit(text, { payload: Infinity, depth: MAX_DEPTH });
  if (excess !== undefined) throw new SkapiError("TOO_LARGE", `${source} is ${excess}.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const forms = "--input takes a JSON object, @file or -";
    throw new SkapiError("USAGE", `${source} is not JSON (${messageOf(error)}). ${forms}.`);
  }
  if (!isJsonObject(value)) {
    throw new SkapiError("USAGE", `${source} must be a JSON object, such as {"request": "hello"}.`);
  }
  refuseInexact(text);
  return value;
}

function splitPair(pair: string): [string, string] {
  const at = pair.indexOf("=");
  if (at > 0) return [pair.slice(0, at), pair.slice(at + 1)];
  const advice = 'Write key=value or key=@file, and quote spaces: request="two words"';
  throw new SkapiError("USAGE", `"${pair.slice(0, 60)}" names no key. ${advice}`);
}

async function textOf(home: Home, value: string): Promise<string> {
  if (value.startsWith("@@")) return value.slice(1);
  return value.startsWith("@") ? readSource(home, value.slice(1)) : value;
}

/** Reads `key=value`, `key=@file` and `key=@-` arguments, and `--input JSON|@file|-`. */
export async function readInput(
  home: Home,
  pairs: readonly string[],
  inputFlag?: string,
): Promise<TypedInput> {
  const given = pairs.map(splitPair);
  const whole = inputFlag === "-" ? "@-" : (inputFlag ?? "{}");
  if ([whole, ...given.map(([, value]) => value)].filter((value) => value === "@-").length > 1) {
    throw new SkapiError("USAGE", "Standard input can fill only one value. Use a file for others.");
  }
  const source = whole.startsWith("@") && whole !== "@-" ? whole.slice(1) : "The input";
  const input = parseObject(await textOf(home, whole), source);
  const fields: [string, string][] = [];
  for (const [key, value] of given) fields.push([key, await textOf(home, value)]);
  return { input, fields };
}
