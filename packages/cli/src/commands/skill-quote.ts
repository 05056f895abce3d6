import { count } from "@skapi/client/words/format";
import { formatShare } from "@skapi/client/words/quotable";
import type { Withheld } from "@skapi/protocol/control/quoting";
import { SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { table } from "../table.ts";
import { type Line, oneLine } from "../terminal.ts";
import { asRepeated } from "../values.ts";

interface QuoteFlags {
  text?: string[];
  undo?: true;
  code?: boolean;
}

function shareLine(skill: string, { quotable, code }: Withheld): string {
  const kind = code ? "quotable" : "private";
  return `Replies of ${skill} may quote ${formatShare(quotable)}. Its fenced and inline code is ${kind}.`;
}

function withheldLines(skill: string, withheld: Withheld): Line[] {
  const { passages, quoted } = withheld;
  const quote = `skapi skill quote ${shellWord(skill)}`;
  return [
    ...(passages.length === 0
      ? [`The leak guard has withheld nothing of ${skill} that is still private.`]
      : [
          ...table(passages, {
            ID: ({ id }) => id,
            CALLS: (passage) => passage.count,
            FILE: ({ source }) => source,
            WITHHELD: ({ text }) => oneLine(text),
          }),
          `Let every caller have one with: ${quote} <id>`,
        ]),
    ...(quoted.length === 0
      ? []
      : [
          "",
          ...table(quoted, { ID: ({ id }) => id, QUOTABLE: ({ text }) => oneLine(text) }),
          `Make one private again with: ${quote} <id> --undo`,
        ]),
    "",
    shareLine(skill, withheld),
  ];
}

export function withheldCommand(cli: Cli): Command {
  return command(
    "withheld <skill>",
    "List the passages that the leak guard has withheld from replies, the most frequent first.",
    "skapi skill withheld code-review",
  ).action(async (skill: string) => {
    const withheld = await cli.request("skills/withheld", { skill });
    cli.print(withheld, () => withheldLines(skill, withheld));
  });
}

export function quoteCommand(cli: Cli): Command {
  return command(
    "quote <skill> [id...]",
    "Let replies quote passages that were withheld, without editing the skill.",
    "skapi skill quote code-review 3fa85f64",
    "skapi skill quote code-review --no-code",
  )
    .option(
      "--text <passage>",
      "a passage that has no id, word for word; may be repeated",
      asRepeated,
    )
    .option("--undo", "make these passages private again")
    .option("--code", "let replies quote its fenced and inline code, as they may at first")
    .option("--no-code", "make its fenced and inline code private too")
    .action(async (skill: string, ids: string[], { text = [], undo, code }: QuoteFlags) => {
      if (
        undo
          ? ids.length === 0 || text.length > 0
          : ids.length + text.length === 0 && code === undefined
      ) {
        const list = `skapi skill withheld ${shellWord(skill)}`;
        throw new SkapiError("USAGE", `Give the id of a passage. See them with: ${list}`);
      }
      const after = await cli.request("skills/quote", {
        skill,
        code,
        ...(undo ? { remove: ids } : { add: ids, addText: text }),
      });
      const changed = ids.length + text.length;
      const done = `Made ${count(changed, "passage")} ${undo ? "private" : "quotable"}.`;
      cli.print(after, () => [...(changed > 0 ? [done] : []), shareLine(skill, after)]);
    });
}
