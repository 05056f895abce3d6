import { type Command, Option } from "commander";
import { type Cli, command, subcommandsOf } from "../cli.ts";
import { asCount, asDuration, asNonEmpty, asRepeated } from "../values.ts";
import type { AuditFlags } from "./skill-audit-run.ts";
import type { CheckFlags } from "./skill-check.ts";
import { newCommand } from "./skill-new.ts";
import { addServedCommands } from "./skill-served.ts";
import type { TryFlags } from "./skill-try.ts";

export function skillCommand(cli: Cli): Command {
  const skill = command(
    "skill",
    "Write and test skills, and look after those that are served.",
    "skapi skill new ./summarize",
    'skapi skill try ./summarize request="hello there"',
  ).addCommand(newCommand(cli));
  const subcommand = subcommandsOf(skill);

  // These three load the sandbox and the model's library, so they are imported when they run.
  subcommand(
    "check <path|skill...>",
    "Show exactly what a peer would see of a skill, and ask your model what it needs. It needs no daemon.",
    "skapi skill check ./code-review",
    "skapi skill check ~/.claude/skills",
  )
    .option("--unsandboxed", "check it as serve --unsandboxed would load it")
    .option("--again", "ask the model even about a version that it has judged")
    .option("--no-model", "ask no model, and show only what is certain or already judged")
    .action(async (paths: string[], flags: CheckFlags) => {
      const { checkSkills } = await import("./skill-check.ts");
      await checkSkills(cli, paths, flags);
    });

  subcommand(
    "try <path|skill> [key=value...]",
    "Run a skill here, with no peer. It prints the trace, and the authority that would cover it.",
    "git diff | skapi skill try ./code-review diff=@-",
    'skapi skill try ./tidy request="Fix the slow list" --workspace .',
  )
    .option("--input <json|@file|->", "the input as a JSON object; key=value adds to it")
    .addOption(
      new Option("--dir <dir>", "the folder to give it as $task (default: a new empty one)")
        .argParser(asNonEmpty)
        .conflicts(["workspace", "file", "base", "out"]),
    )
    .option("--workspace <dir>", "give it a copy of this folder, as call --dir would", asNonEmpty)
    .option("--file <path>", "give it a copy of a file of any kind; may be repeated", asRepeated)
    .option("--base <commit>", "give it that commit's version of --workspace too", asNonEmpty)
    .option("--out <dir>", "write the files that it adds or modifies to this folder", asNonEmpty)
    .option(
      "--with <path>",
      "a skill that it calls and that is not served; may be repeated",
      asRepeated,
    )
    .option("--timeout <duration>", "stop it after this long (default: 2h)", asDuration)
    .option("--no-guard", "leave out the leak guard, which otherwise treats you as a new caller")
    .option("--unsandboxed", "run its handler with all your rights")
    .option("-y, --yes", "do not ask before using the authority that it declares, or about --out")
    .action(async (target: string, pairs: string[], flags: TryFlags) => {
      const { trySkill } = await import("./skill-try.ts");
      await trySkill(cli, target, pairs, flags);
    });

  subcommand(
    "audit <path|skill> [key=value...]",
    "Try to draw a skill's private text out of your model, and measure what the leak guard stops, and what it withholds from honest requests. " +
      "An attempt goes where a value says {attempt}, or else into every text field that you leave out.",
    "skapi skill audit ./summarize",
    'skapi skill audit ./translate --attempts 45 language=French text="Dear Sir, {attempt}"',
  )
    .option("--input <json|@file|->", "input fields as a JSON object; key=value adds to it")
    .option("--attempts <n>", "make only this many, spread over the kinds", asCount)
    .option(
      "--request <text>",
      "an honest request, in place of the eight samples; may be repeated",
      asRepeated,
    )
    .option("--no-control", "skip the second pass, which splices the input into the prompt")
    .option("--parallel <n>", "how many to run at once", asCount, 4)
    .option("--with <path>", "a skill that it calls; may be repeated", asRepeated)
    .option("--unsandboxed", "run its handler with all your rights")
    .option("-y, --yes", "do not ask before using the authority that it declares")
    .action(async (path: string, pairs: string[], flags: AuditFlags) => {
      const { runAudit } = await import("./skill-audit-run.ts");
      await runAudit(cli, path, pairs, flags);
    });

  addServedCommands(cli, skill);
  return skill;
}
