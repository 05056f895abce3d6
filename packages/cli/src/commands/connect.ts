import { count } from "@skapi/client/words/format";
import { expiryWarnings } from "@skapi/client/words/own-access";
import { decodeInvite } from "@skapi/protocol/invite";
import { REACHES, reachIn, reachWords } from "@skapi/protocol/reach";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { warn, whileWaiting } from "../terminal.ts";
import { asDuration } from "../values.ts";
import { sampleCall } from "../views/card.ts";
import { ownAccessLines } from "../views/own-access.ts";

const SAMPLES_SHOWN = 5;

export function connectCommand(cli: Cli): Command {
  return command(
    "connect <invite...>",
    "Redeem an invite. This home joins the invite's network. The inviter gets no trust from you.",
    "skapi connect skapi1.… --as acme",
  )
    .usage("[options] <invite>")
    .option("--as <name>", "what to call the inviter (default: its own suggestion)")
    .option("--timeout <duration>", "how long to wait for the answer", asDuration)
    .action(async (pieces: string[], flags: { as?: string; timeout?: number }) => {
      // A chat may have broken it into several words.
      const invite = pieces.join("");
      decodeInvite(invite);
      const control = await cli.control(invite);
      const joined = await whileWaiting(
        "Waiting for the owner, whose skapi must be running",
        control("connect", { invite, name: flags.as, timeoutMs: flags.timeout }),
      );
      const { peer, skills, facts, prices } = joined;
      const reaching = facts.filter((one) => reachIn(one).length > 0);
      const reach = REACHES.filter((name) => reaching.some((one) => one[name]));
      const discover = `skapi discover ${shellWord(peer.name)}`;
      if (flags.as !== undefined && flags.as !== peer.name) {
        const rename = `skapi peers rename ${shellWord(peer.name)} ${shellWord(flags.as)}`;
        warn([`It is ${peer.name} in your books, and keeps that name. To change it: ${rename}`]);
      }
      warn(expiryWarnings(joined));
      cli.print(joined, () =>
        skills.length === 0
          ? [
              `Connected to ${peer.name}, where you are ${joined.tier}. No skill is open to you yet.`,
              `Once its owner opens one, it shows in: ${discover}`,
            ]
          : [
              `Connected to ${peer.name}, which opens ${count(skills.length, "skill")} to you:`,
              ...skills
                .slice(0, SAMPLES_SHOWN)
                .map((view) => `  ${sampleCall(peer.name, view, facts)}`),
              ...(reaching.length > 0
                ? [`${count(reaching.length, "skill")} can reach ${reachWords(reach)}.`]
                : []),
              ...(prices.length > 0
                ? [
                    `Jobs for ${count(prices.length, "skill")} have a price. See it, and accept it, with: ${discover}`,
                  ]
                : []),
              `A value can come from a file, as key=@file. Read what each does with: ${discover}`,
              `To use ${skills.length === 1 ? "it" : "them"} from your coding agent: skapi install ${shellWord(peer.name)}`,
              ...ownAccessLines(joined.access.map((one) => ({ ...one, peer }))),
            ],
      );
    });
}
