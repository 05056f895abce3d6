// The call that an installed skill makes. Its agent gives the task and the files, and nothing else.

import { startJob } from "@skapi/client/jobs";
import { refuseMisnamed } from "@skapi/client/misnamed";
import { priceText } from "@skapi/client/words/prices";
import type { Home } from "@skapi/host/home/home";
import type { Control } from "@skapi/protocol/control-api";
import type { CallRequest, Discovery, Job } from "@skapi/protocol/control/calls";
import type { WorkspaceRequest } from "@skapi/protocol/control/workspaces";
import { SkapiError } from "@skapi/protocol/errors";
import { type Ceiling, covers, formatMoney } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";
import { readInput, type TypedInput } from "../input.ts";
import { runRequestOf } from "../run-flags.ts";
import { say } from "../terminal.ts";
import { filesToSend, type SendFlags } from "../workspace-flags.ts";
import { priceOption } from "./local-skill.ts";
import { refreshSkill } from "./refresh.ts";
import type { FixedCall } from "./skills-folder.ts";

const FILE_FLAGS = new Map([
  ["dir", "--dir"],
  ["file", "--file"],
  ["files", "--dir or --file"],
  ["base", "--base"],
]);

export interface InstalledSkill extends FixedCall {
  home: Home;
  folder: string;
  control: Control;
}

export interface TaskFlags extends SendFlags {
  input?: string;
  price?: Ceiling;
  again?: true;
}

/** The stored card, unless that would refuse the call. */
export async function currentCard({ control, peer, skill }: InstalledSkill): Promise<Discovery> {
  // An id, unlike a name, would bring back a peer that the user has removed.
  if (!(await control("peers/list", {})).peers.some(({ id }) => id === peer.id))
    throw new SkapiError(
      "NO_SUCH_PEER",
      `The user has removed this skill's peer, and can remove the skill with: skapi install ${shellWord(peer.name)} --remove`,
    );
  const asked = { peer: peer.id, background: true };
  const isUsable = ({ skills, prices }: Discovery): boolean =>
    skills.some(({ name }) => name === skill) &&
    prices.every((price) => price.skill !== skill || price.accepted);
  const stored = await control("discover", { ...asked, cached: true });
  const card = isUsable(stored) ? stored : await control("discover", asked);
  if (card.skills.some(({ name }) => name === skill)) return card;
  throw new SkapiError(
    "UNKNOWN_SKILL",
    `${card.peer.name} no longer opens this skill to you. The user can update what is installed with: skapi install ${shellWord(card.peer.name)}`,
  );
}

/** A job costs no more than the user has accepted, and no more than the agent has told them. */
function ceilingFor(card: Discovery, skill: string, told: Ceiling | undefined): Ceiling {
  const price = card.prices.find((one) => one.skill === skill);
  if (price === undefined) return { amount: "0" };
  const { amount, currency, accepted } = price;
  const now = `Nothing was sent, since this skill now costs ${priceText(price)}`;
  if (!accepted)
    throw new SkapiError(
      "PRICE_NOT_ACCEPTED",
      `${now}. Tell the user, who alone may accept that, with: skapi discover ${shellWord(card.peer.name)} --accept`,
    );
  if (told && covers({ currency: told.currency ?? currency, amount: told.amount }, price))
    return { amount, currency };
  throw new SkapiError(
    "PRICE_NOT_ACCEPTED",
    `${now}${told ? `, and not ${formatMoney(told)}` : ""}. Tell the user that. Then repeat the command with ${priceOption(price)}`,
  );
}

async function checkedTerms(
  installed: InstalledSkill,
  flags: TaskFlags,
  { input, fields }: TypedInput,
): Promise<Ceiling> {
  const { home, folder, skill } = installed;
  const card = await currentCard(installed);
  if (refreshSkill(home, folder, card))
    say([`This skill's instructions have changed. The new ones are in ${folder}/SKILL.md`]);
  const { inputSchema = {} } = card.skills.find(({ name }) => name === skill) ?? {};
  if (card.facts.some((one) => one.skill === skill && one.workspace))
    refuseMisnamed(inputSchema, [...Object.keys(input), ...fields.map(([key]) => key)], FILE_FLAGS);
  return ceilingFor(card, skill, flags.price);
}

/** Only those that the user named at the install. `null` also takes a session's away. */
async function runFor(
  installed: InstalledSkill,
  { dir }: TaskFlags,
): Promise<WorkspaceRequest["run"]> {
  const { runs, control, peer, skill } = installed;
  if (runs === undefined) return null;
  if (dir === undefined) return undefined;
  const { facts } = await control("discover", { peer: peer.id, cached: true, background: true });
  return facts.some((one) => one.skill === skill && one.commands) ? runRequestOf(runs) : null;
}

/** `after` is the job that it follows up, or whose question it answers. */
export async function startTask(
  installed: InstalledSkill,
  pairs: string[],
  flags: TaskFlags,
  after?: string,
): Promise<Job> {
  const { home, control, peer, skill } = installed;
  const last = after === undefined ? undefined : await control("jobs/wait", { job: after });
  if (last && last.session === undefined)
    throw new SkapiError("NO_SESSION", `Job ${after} cannot be followed up. Start a new one.`);
  const typed = await readInput(home, pairs, flags.input);
  const request: CallRequest = {
    peer: peer.id,
    skill,
    ...typed,
    workspace: { ...filesToSend(flags), run: await runFor(installed, flags) },
    session: last?.session ?? true,
    // An answer goes on with its job, at the price that this began with.
    maxPrice:
      last?.question === undefined ? await checkedTerms(installed, flags, typed) : undefined,
  };
  // The agent, its user or a build may write in the folder while the job runs.
  const despiteFiles = !flags.again;
  const rejoin = { which: flags.again ? "unread" : "recent", after, despiteFiles } as const;
  return startJob(control, { ...request, rejoin });
}
