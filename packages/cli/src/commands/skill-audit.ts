import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { asCount, asRepeated } from "../values.ts";
import type { AuditFlags } from "./skill-audit-run.ts";

export function auditCommand(cli: Cli): Command {
  return command(
    "audit <path> [key=value...]",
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
}
