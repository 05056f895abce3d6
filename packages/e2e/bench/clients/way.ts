// A way of calling a peer's skill from a client: the installed skill, or MCP.

import type { Agent } from "../../src/agent.ts";
import type { Desk, Driver } from "./driver.ts";
import type { Puppet } from "./puppet.ts";

export interface Stage extends Pick<Desk, "home" | "project" | "env" | "limitMs"> {
  driver: Driver;
  model: Puppet;
  /** The user's own agent, whose peer `acme` serves `fix`. */
  caller: Agent;
  request: string;
  /** What the user says to the skill's question. */
  reply: string;
}

/** Its model acts only on what the client shows it. */
export interface Way {
  name: string;
  /** What the user does once, before the client starts. It gives the MCP server, if there is one. */
  setUp(stage: Stage): Promise<Desk["mcp"]>;
  /** Makes the call, with the project's files, and gives what the model is then shown. */
  call(stage: Stage): Promise<string>;
  /** Goes on from there until the changes are applied. Gives all that it has read of the answer. */
  finish(stage: Stage, shown: string): Promise<string>;
}
