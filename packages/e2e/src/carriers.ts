// Two agents behind a metered link, and the four ways in which a call carries much between them.

import { hash, randomBytes } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Agent, AgentOptions } from "./agent.ts";
import { MeteredLink } from "./metered-link.ts";
import type { Net } from "./net.ts";
import { freePort, PublicRelay } from "./public-relay.ts";

const HANDLER = `import { hash, randomBytes } from "node:crypto";
export default async ({ way, bytes, text }, ctx) => {
  if (way === "input") return { digest: hash("sha256", text) };
  if (way === "files") return { digest: "" };
  const made = way === "output" ? randomBytes(0.75 * bytes).toString("base64") : randomBytes(bytes);
  if (way === "changes") await ctx.writeFile("$task/made.bin", made);
  return { digest: hash("sha256", made), text: way === "output" ? made : "" };
};`;
const SKAPI = {
  workspace: true,
  input: { way: "str", bytes: "int", text: "str?" },
  output: { digest: "str", text: "str?" },
};

export const WAYS = ["files", "changes", "input", "output"] as const;
export type Carriage = (typeof WAYS)[number];

export interface Carriers extends Disposable {
  link: MeteredLink;
  owner: Agent;
  caller: Agent;
  /** Random bytes. Rejects unless they arrive whole, and gives the links' bytes for each of them. */
  carry(way: Carriage, bytes: number): Promise<number>;
}

async function behindLink(net: Net, relay: "embedded" | "public"): Promise<[MeteredLink, string]> {
  if (relay === "embedded") {
    const link = await MeteredLink.start(await net.relayUrl());
    return [link, link.url];
  }
  const port = await freePort();
  const link = await MeteredLink.start(`ws://127.0.0.1:${port}`);
  return [link, await (await PublicRelay.start(net, { port, url: link.url })).link("owner")];
}

export async function startCarriers(
  net: Net,
  relay: "embedded" | "public",
  options: { owner?: AgentOptions; caller?: AgentOptions } = {},
): Promise<Carriers> {
  const [link, network] = await behindLink(net, relay);
  const owner = await net.agent(`${relay}-owner`, { ...options.owner, network });
  await owner.serve([net.skill("carry", { skapi: SKAPI, handler: HANDLER })], {
    unsandboxed: true,
  });
  const caller = net.home(`${relay}-caller`, options.caller);
  const { invite } = await owner.control("invites/create", { name: "caller" });
  await caller.succeed(["connect", invite, "--as", "owner"]);

  async function carry(way: Carriage, bytes: number): Promise<number> {
    const sent = way === "input" ? randomBytes(0.75 * bytes).toString("base64") : undefined;
    const file = randomBytes(way === "files" ? bytes : 1);
    const dir = dirname(net.file(`${randomBytes(4).toString("hex")}/sent.bin`, file));
    const workspace = way === "files" || way === "changes" ? { dir } : undefined;
    const input = { way, bytes, ...(sent && { text: sent }) };
    const before = link.bytes;
    const call = { peer: "owner", skill: "carry", input, workspace };
    const { job, output } = await caller.control("call", call);
    // What a bridge reads late counts too.
    await caller.control("ping", { peer: "owner", timeoutMs: 600_000 });
    if (way === "changes") await caller.succeed(["jobs", "apply", job, "--yes"]);
    const isMade = (came: string | Buffer): boolean => hash("sha256", came) === output["digest"];
    // A handler may not read a file as large as a caller may send.
    const laidOut = join(owner.home.dir, "workspaces/*/run-*/sent.bin");
    const isWhole = {
      files: () => globSync(laidOut).some((path) => readFileSync(path).equals(file)),
      changes: () => isMade(readFileSync(join(dir, "made.bin"))),
      input: () => isMade(sent ?? ""),
      output: () => isMade(output["text"] as string),
    }[way];
    if (!isWhole()) throw new Error(`Other bytes came than were sent, as ${way}.`);
    return (link.bytes - before) / bytes;
  }
  return { link, owner, caller, carry, [Symbol.dispose]: () => link[Symbol.dispose]() };
}
