import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CallRequest } from "@skapi/protocol/control/calls";
import { type ScratchAgent, withScratch } from "../scratch.ts";

const NO_RATE_LIMITS = `limits:
  requests_per_minute: { known: unlimited }
  discoveries_per_minute: unlimited
`;

export const ECHO_CALL: CallRequest = {
  peer: "owner",
  skill: "echo",
  input: { request: "x".repeat(200) },
};

export interface Rig {
  owner: ScratchAgent;
  caller: ScratchAgent;
  /** Redeems a new invite and makes one call. */
  firstContact: () => Promise<void>;
}

/** A relay, an owner with an echo skill, and a caller that has not met it yet. */
export function withRig<Value>(
  signal: AbortSignal,
  use: (rig: Rig) => Promise<Value>,
): Promise<Value> {
  return withScratch({ config: NO_RATE_LIMITS, signal }, async (scratch) => {
    const skill = join(scratch.dir, "echo");
    mkdirSync(skill);
    writeFileSync(
      join(skill, "SKILL.md"),
      "---\nname: echo\ndescription: Repeats its input.\n---\n",
    );
    writeFileSync(
      join(skill, "handler.js"),
      "export default ({ request }) => ({ result: request });\n",
    );

    const [owner, caller] = await Promise.all([scratch.agent("owner"), scratch.agent("caller")]);
    await owner.control("skills/serve", { paths: [skill], unsandboxed: true });
    const { invite } = await owner.control("invites/create", {});
    async function firstContact(): Promise<void> {
      await caller.control("connect", { invite, name: "owner" });
      await caller.control("call", ECHO_CALL);
    }
    return use({ owner, caller, firstContact });
  });
}
