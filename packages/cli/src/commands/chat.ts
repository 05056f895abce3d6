import { textFieldOf } from "@skapi/client/text-field";
import { goneSentence } from "@skapi/client/words/own-access";
import type { Discovery } from "@skapi/protocol/control/calls";
import { SkapiError } from "@skapi/protocol/errors";
import type { Ceiling } from "@skapi/protocol/money";
import { shellWord } from "@skapi/protocol/shell";
import type { SkillView } from "@skapi/protocol/view";
import type { Command } from "commander";
import { Chat, CHAT_HELP } from "../chat.ts";
import { type Cli, command } from "../cli.ts";
import { readInput } from "../input.ts";
import { interruption } from "../interrupt.ts";
import { asAmount } from "../money-values.ts";
import { Prompt } from "../prompt.ts";
import { withRunOptions } from "../run-flags.ts";
import { followsUp, type SessionFlags, withSessionOptions } from "../session-flags.ts";
import { pendingLines } from "../take-changes.ts";
import { note, oneLine, styled } from "../terminal.ts";
import { asDuration } from "../values.ts";
import { answerLines } from "../views/answer.ts";
import { sampleArguments } from "../views/card.ts";
import { type SendFlags, withSendOptions, filesToSend } from "../workspace-flags.ts";

interface Flags extends SendFlags, SessionFlags {
  timeout?: number;
  maxPrice?: Ceiling;
}

function viewOf({ peer, skills, facts, access }: Discovery, skill: string): SkillView {
  const view = skills.find(({ name }) => name === skill);
  const name = shellWord(peer.name);
  if (view === undefined)
    throw new SkapiError(
      "UNKNOWN_SKILL",
      `${goneSentence(access, skill) ?? "Unknown skill."} See what is open to you with: skapi discover ${name}`,
    );
  if (facts.some((one) => one.skill === skill && one.sessions)) return view;
  const instead = `skapi call ${name} ${shellWord(skill)}`;
  throw new SkapiError(
    "UNSUPPORTED",
    `${skill} takes no follow-ups from you. Call it once with: ${instead}`,
  );
}

async function chat(
  cli: Cli,
  peer: string,
  skill: string,
  pairs: string[],
  flags: Flags,
): Promise<void> {
  const workspace = filesToSend(flags);
  const first = pairs.length > 0 ? await readInput(cli.home, pairs) : undefined;
  const card = await cli.ask("discover", { peer, background: true });
  const view = viewOf(card, skill);
  const earlier = followsUp(flags)
    ? await cli.request("sessions/find", {
        peer: card.peer.id,
        skill,
        session: flags.session ?? "last",
        workspace,
      })
    : undefined;
  const firstField = textFieldOf(view);
  const again = oneLine(`skapi chat ${shellWord(card.peer.name)} ${shellWord(skill)}`);
  if ((first ?? earlier ?? firstField) === undefined)
    throw new SkapiError(
      "USAGE",
      `Give it its input to start from: ${again} ${sampleArguments(view).join(" ")}`,
    );

  using prompt = new Prompt();
  interruption().addEventListener("abort", () => prompt[Symbol.dispose]());
  const { timeout: timeoutMs, maxPrice } = flags;
  const call = { peer: card.peer.id, skill, workspace, timeoutMs, maxPrice };
  const talk = new Chat(cli, { call, firstField }, prompt);
  note(styled("dim", CHAT_HELP));
  if (earlier?.lastJob !== undefined) {
    const last = await cli.request("jobs/wait", { job: earlier.lastJob });
    talk.remember(last);
    note(styled("dim", "It last said:"), ...answerLines(last));
  }
  await talk.run(first);
  const { pending, session } = talk;
  note(
    // Those of an earlier chat may have been applied since.
    ...(pending && pending.job !== earlier?.lastJob
      ? pendingLines(pending.job, pending.changes)
      : []),
    ...(session ? [`Go on with: ${again} --session ${session}`] : []),
  );
}

export function chatCommand(cli: Cli): Command {
  const made = command(
    "chat <peer> <skill> [key=value...]",
    `Talk with a peer's skill. Each message also sends your edits to its files. ${CHAT_HELP}`,
    "skapi chat acme react-best-practices --dir .",
    "skapi chat acme code-review diff=@change.diff    # for a skill that starts from an input",
  );
  return withSessionOptions(withRunOptions(withSendOptions(made)))
    .option("--timeout <duration>", "limit the whole of each turn", asDuration)
    .option(
      "--max-price <amount>",
      "accept a price up to this, for each job of this chat",
      asAmount,
    )
    .action((peer: string, skill: string, pairs: string[], flags: Flags) =>
      chat(cli, peer, skill, pairs, flags),
    );
}
