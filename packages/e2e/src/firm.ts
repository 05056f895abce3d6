import { hash } from "node:crypto";
import type { PeerDetail, SkillAccess } from "@skapi/protocol/control/trust";
import type { Agent } from "./agent.ts";
import type { Net } from "./net.ts";
import { type WirePeer, WirePeers } from "./wire-peer.ts";

export const ECHO = "export default ({ request }) => ({ result: request });";
/** It breaks its authority when asked to, and so is quarantined for whoever asked. */
const STRAY = `export default async ({ request }, ctx) =>
  ({ result: request === "stray" ? await ctx.readFile("/srv/ledger") : request })`;

/** An owner with a skill for each kind of access, and clients that cost no process. */
export class Firm {
  readonly owner: Agent;
  readonly #net: Net;
  readonly #peers: WirePeers;

  constructor(net: Net) {
    this.owner = net.home("owner");
    this.#net = net;
    this.#peers = new WirePeers(net);
  }

  async start(): Promise<void> {
    const net = this.#net;
    await this.owner.start();
    await this.owner.serve([
      net.skill("public", { handler: STRAY, skapi: { min_tier: "untrusted" } }),
      net.skill("known", { handler: ECHO }),
      net.skill("internal", { handler: ECHO, skapi: { min_tier: "internal" } }),
      net.skill("hidden", { handler: ECHO, skapi: { hidden: true } }),
    ]);
  }

  /** Runs a command that has to work, and gives all that it printed. */
  async run(line: string): Promise<string> {
    const { stdout, stderr } = await this.owner.succeed(line.split(" "));
    return stdout + stderr;
  }

  /** Runs a command that has to be refused, and gives its message. */
  async refusal(line: string): Promise<string> {
    const { code, stderr } = await this.owner.cli(line.split(" "));
    if (code === 0) throw new Error(`skapi ${line} was not refused`);
    return stderr;
  }

  async invite(options: string): Promise<string> {
    const { json } = await this.owner.succeed(["invite", ...options.split(" "), "--json"]);
    return json.invite;
  }

  /** A new identity, which has redeemed the invite if there is one. */
  async identity(invite?: string): Promise<WirePeer> {
    const peer = await this.#peers.add();
    const code = invite && (await peer.redeem(this.owner, invite));
    if (invite && code !== "OK") throw new Error(`The invite was refused: ${String(code)}`);
    return peer;
  }

  /** A peer with no identity behind it, for a test in which it never calls. */
  async listed(name: string, promotion: object = { to: "KNOWN" }): Promise<string> {
    const peer = hash("sha256", name);
    await this.owner.control("trust/promote", { peer, ...promotion });
    await this.owner.control("peers/rename", { peer, name });
    return peer;
  }

  /** `OK`, or the error's code. It accepts any price in the currency. */
  call(peer: WirePeer, skill: string, request = "hi", currency = "USD"): Promise<unknown> {
    const header = { skill, price: { amount: "1000", currency } };
    return peer.code(this.owner, "call", header, { request });
  }

  show(peer: string): Promise<PeerDetail> {
    return this.owner.control("trust/show", { peer });
  }

  async accessOf(peer: string, skill: string): Promise<SkillAccess | undefined> {
    return (await this.show(peer)).access.find((one) => one.skill === skill);
  }

  /** As `3 calls: 4.50 USD`, for each currency. */
  async bill(peer: string): Promise<string[]> {
    const { earned } = await this.owner.control("statement", { peer, since: "2000-01-01" });
    return earned.map(({ calls, total, currency }) => `${calls} calls: ${total} ${currency}`);
  }

  close(): Promise<void> {
    return this.#peers.close();
  }
}
