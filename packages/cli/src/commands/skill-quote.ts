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
  file?: string[];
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
      ? [`Nothing of ${skill} that is still private has been past the leak guard's limit.`]
      : [
          ...table(passages, {
            ID: ({ id }) => id,
            CALLS: (passage) => passage.count,
            FILE: ({ source }) => source,
            "PAST THE LIMIT": ({ text }) => oneLine(text),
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
    "List the passages that were past the leak guard's limit, and so were refused, withheld or held, the most frequent first.",
    "skapi skill withheld code-review",
  ).action(async (skill: string) => {
    const withheld = await cli.request("skills/withheld", { skill });
    cli.print(withheld, () => withheldLines(skill, withheld));
  });
}

export function quoteCommand(cli: Cli): Command {
  return command(
    "quote <skill> [id...]",
    "Let every caller have some of a skill's text, without editing the skill.",
    "skapi skill quote code-review 3fa85f64",
    "skapi skill quote ci-patterns --code --file assets/pipeline.yml",
  )
    .option(
      "--text <passage>",
      "a passage that has no id, word for word; may be repeated",
      asRepeated,
    )
    .option("--file <path>", "a file or a folder of the skill, whole; may be repeated", asRepeated)
    .option("--undo", "make these passages private again")
    .option("--code", "let replies quote its fenced and inline code")
    .option("--no-code", "make its fenced and inline code private again")
    .action(async (skill: string, ids: string[], flags: QuoteFlags) => {
      const { text = [], file = [], undo, code } = flags;
      const changed = ids.length + text.length + file.length;
      if (undo ? ids.length === 0 || changed > ids.length : changed === 0 && code === undefined) {
        const list = `skapi skill withheld ${shellWord(skill)}`;
        throw new SkapiError("USAGE", `Give the id of a passage. See them with: ${list}`);
      }
      const after = await cli.request("skills/quote", {
        skill,
        code,
        ...(undo ? { remove: ids } : { add: ids, addText: text, addFiles: file }),
      });
      const done = `Made ${count(changed, file.length === changed ? "path" : "passage")} ${undo ? "private" : "quotable"}.`;
      cli.print(after, () => [...(changed > 0 ? [done] : []), shareLine(skill, after)]);
    });
}
