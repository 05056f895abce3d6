// One scenario in one client, by one way of calling, on a fresh machine of the user's.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@skapi/protocol/errors";
import { MINUTE } from "@skapi/protocol/units";
import type { StubModel } from "@skapi/testkit/stub-model";
import { withTimeout } from "es-toolkit";
import type { Agent } from "../../src/agent.ts";
import type { Net } from "../../src/net.ts";
import { settledStatements } from "../../src/statements.ts";
import { repositoryOf, textAt } from "../../src/trees.ts";
import type { Driver } from "./driver.ts";
import { Puppet } from "./puppet.ts";
import { CHANGED_FILE, changeOf, ownersScript, type Scenario, USERS_REPLY } from "./scenarios.ts";
import type { Stage, Way } from "./way.ts";

const MOST_APPROVALS = 2;

export interface ClientWorld {
  net: Net;
  owner: Agent;
  ownersModel: StubModel;
  caller: Agent;
  /** The clients' folder of commands, and the `PATH` that they get. */
  bin: string;
  path: string;
}

export interface ClientVerdict {
  approvals: number;
  faults: string[];
  transcript: string[];
}

async function chargesSoFar({ owner, caller }: ClientWorld): Promise<number[]> {
  const { earned, spent } = await settledStatements(owner, caller);
  return [earned, spent].map(({ lines = [] }) => lines.length);
}

async function play(
  world: ClientWorld,
  way: Way,
  stage: Stage,
  scenario: Scenario,
  onApproval: (what: string) => void,
): Promise<string> {
  const { driver, model } = stage;
  await using client = await driver.open({
    ...stage,
    program: join(world.bin, driver.command),
    modelUrl: model.url,
    mcp: await way.setUp(stage),
    onApproval,
    onForm: (_, { properties }) => ({ [Object.keys(properties)[0]!]: USERS_REPLY }),
  });
  async function converse(): Promise<string> {
    await model.begin(client, `Have acme do this: ${stage.request}`);
    let shown = await way.call(stage);
    if (scenario.retries) shown = await way.call(stage);
    const read = await way.finish(stage, shown);
    await model.say("It is applied.");
    return read;
  }
  return await withTimeout(converse, (scenario.lastsMs ?? 0) + 4 * MINUTE);
}

export async function tryClient(
  world: ClientWorld,
  driver: Driver,
  way: Way,
  scenario: Scenario,
): Promise<ClientVerdict> {
  const { net, caller } = world;
  const name = `${driver.command}-${way.name}-${scenario.name}`;
  const [home, tmp] = [join(net.dir, name, "home"), join(net.dir, name, "tmp")];
  for (const dir of [join(home, driver.folder), tmp]) mkdirSync(dir, { recursive: true });
  const project = repositoryOf(net, `${name}/project`, { "notes.md": "To be fixed.\n" });
  const env = { HOME: home, TMPDIR: tmp, PATH: world.path, SHELL: "/bin/bash" };
  await using model = await new Puppet().listen();
  const request = `Fix what's in "notes.md": it costs $5 & \`more\`.\n# Trial ${name}`;
  const { limitMs } = scenario;
  const stage = { driver, model, caller, home, project, env, limitMs, request, reply: USERS_REPLY };

  let [approvals, jobs] = [0, 0];
  world.ownersModel.script = ownersScript(scenario, () => jobs++);
  const before = await chargesSoFar(world);
  const faults: string[] = [];
  const read = await play(world, way, stage, scenario, (what) => {
    approvals++;
    model.transcript.push(`APPROVAL ${what}`);
  }).catch((error: unknown) => void faults.push(messageOf(error)));

  const charges = (await chargesSoFar(world)).map((count, side) => count - before[side]!);
  const changed = join(project, CHANGED_FILE);
  if (!existsSync(changed) || textAt(changed) !== changeOf(scenario)) faults.push("not applied");
  if (!read?.includes(scenario.answer)) faults.push("the model did not get the whole answer");
  if (jobs !== 1) faults.push(`${jobs} jobs`);
  if (charges.some((count) => count !== 1)) faults.push(`charges: ${charges.join(" and ")}`);
  if (approvals > MOST_APPROVALS) faults.push("too many approvals");
  return { approvals, faults, transcript: model.transcript };
}
