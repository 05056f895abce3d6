import { goneSentence, ownAccessText } from "@skapi/client/words/own-access";
import { priceText } from "@skapi/client/words/prices";
import type { Control } from "@skapi/protocol/control-api";
import type { CardChange, Discovery } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import { firstFew } from "@skapi/protocol/first-few";
import { reachIn, reachWords } from "@skapi/protocol/reach";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { diffArrays } from "diff";
import { type Cli, command } from "../cli.ts";
import { type Line, oneLine, styled, note } from "../terminal.ts";
import { asDuration } from "../values.ts";
import { sampleCall, viewLines } from "../views/card.ts";

const FIELD_NAMES = {
  description: "description",
  whenToUse: "routing hint",
  schema: "schemas",
  version: "version",
  reach: "reach",
};

/** Past this the two texts are shown whole: a peer must not choose how long a comparison takes. */
const MAX_EDITS = 200;
const MOST_NAMED = 10;

function sentences(text: string): string[] {
  return text.split(/\n|(?<=[.!?。]) /).filter((sentence) => sentence.trim() !== "");
}

function changeLines({ skill, field, before, after }: CardChange): Line[] {
  const [old, fresh] = [sentences(before), sentences(after)];
  const runs = diffArrays(old, fresh, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, added: false, removed: true },
    { value: fresh, added: true, removed: false },
  ];
  return [
    styled("bold", oneLine(`${skill} has changed its ${FIELD_NAMES[field]}:`)),
    ...runs.flatMap(({ value, added, removed }) =>
      value.map((text) => {
        if (added) return styled("green", `  + ${text}`);
        return removed ? styled("red", `  - ${text}`) : `    ${text}`;
      }),
    ),
    "",
  ];
}

function reachLines({ facts, changes }: Discovery, skill: string): Line[] {
  const words = reachWords(reachIn(facts.find((one) => one.skill === skill)));
  const waits = changes.some((one) => one.skill === skill && one.field === "reach");
  if (waits) return [styled("yellow", `  Reaches: ${words}, not accepted yet`)];
  return words === "" ? [] : [`  Reaches: ${words}`];
}

function termLines({ prices, access }: Discovery, skill: string): Line[] {
  const price = prices.find((one) => one.skill === skill);
  const ending = access.filter((one) => one.skill === skill).map(ownAccessText);
  const cost = `  Price:   ${priceText(price)}`;
  return [
    ...(price
      ? [price.accepted ? `${cost}, accepted` : styled("yellow", `${cost}, not accepted yet`)]
      : []),
    ...ending.filter(Boolean).map((text) => `  Access:  ${text}`),
  ];
}

function discoveryLines(discovery: Discovery): Line[] {
  const { peer, skills, changes, refused, prices, access } = discovery;
  const name = shellWord(peer.name);
  const lines = [
    ...skills.flatMap((view) => [
      ...viewLines(view),
      ...reachLines(discovery, view.name),
      ...termLines(discovery, view.name),
      `  Call:    ${sampleCall(peer.name, view, discovery.facts)}`,
      "",
    ]),
    ...refused.map(({ skill, reason }) =>
      styled("yellow", oneLine(`Left out ${skill}: ${reason}`)),
    ),
    ...access
      .flatMap(({ skill }) => goneSentence(access, skill) ?? [])
      .map((sentence) => styled("yellow", oneLine(sentence))),
    ...changes.flatMap(changeLines),
  ];
  if (lines.at(-1) === "" && changes.length === 0) lines.pop();
  if (skills.length === 0) {
    lines.push(
      `${peer.name} opens no skill to you. Ask for more with: skapi trust request ${name}`,
    );
  }
  if (changes.some(({ field }) => field === "reach"))
    lines.push(`A skill that reaches further is not called until: skapi discover ${name} --accept`);
  if (changes.some(({ field }) => field !== "reach")) {
    lines.push(`No model here sees the new text until you run: skapi discover ${name} --accept`);
  }
  if (prices.some(({ accepted }) => !accepted))
    lines.push(`A job is refused until you accept its price: skapi discover ${name} --accept`);
  return lines;
}

async function onlyOwner(control: Control): Promise<string> {
  const { peers } = await control("peers/list", {});
  const owners = peers.filter(({ connected }) => connected);
  const [only, other] = owners;
  if (only !== undefined && other === undefined) return only.id;
  const names = firstFew(
    owners.map(({ name }) => name),
    MOST_NAMED,
  );
  throw new SkapiError(
    "USAGE",
    only === undefined
      ? "You have not connected to a peer. Redeem its invite with: skapi connect <invite>\nTo list your own skills: skapi skill list"
      : `Name one of your peers (${names}), as in: skapi discover ${shellWord(only.name)}`,
  );
}

export function discoverCommand(cli: Cli): Command {
  return command(
    "discover [peer]",
    "List the skills that a peer opens to you. A text that has changed is shown as a difference. " +
      "With only one peer that you call, its name can be left out.",
    "skapi discover acme",
    "skapi discover acme --json    # with the full schemas",
  )
    .option(
      "--accept",
      "accept the peer's prices and changed texts, unless they have changed since they were last shown",
    )
    .option("--timeout <duration>", "how long to wait for the answer", asDuration)
    .action(async (named: string | undefined, flags: { accept?: true; timeout?: number }) => {
      const peer = named ?? (await onlyOwner(cli.request));
      const discovery = await cli.ask("discover", {
        peer,
        accept: flags.accept,
        timeoutMs: flags.timeout,
      });
      cli.print(discovery, () => discoveryLines(discovery));
      const { refreshInstalled } = await import("../install/refresh.ts");
      note(...refreshInstalled(cli.home, discovery).map((folder) => `Updated ${folder}`));
    });
}
