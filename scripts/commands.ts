// Lists the commands as their own help has them. Run this file to write docs/reference/commands.md.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { createCli } from "../packages/cli/src/cli.ts";
import { COMMANDS } from "../packages/cli/src/command-table.ts";

export const COMMANDS_PATH = join(import.meta.dirname, "../docs/reference/commands.md");

const HEAD = `# Commands

This page is generated from the commands' own help, by \`node scripts/commands.ts\`. Add \`--help\` to any command for what each option means, and an example. [The command line](cli.md) has what they have in common.`;

function rowsOf(command: Command, parent: string): string[] {
  const path = `${parent} ${command.name()}`;
  const below = command.commands.flatMap((child) => rowsOf(child, path));
  const isOnlyGroup = below.length > 0 && command.options.length === 0;
  if (isOnlyGroup) return below;
  const words = command.registeredArguments.map((one) => {
    const name = one.name() + (one.variadic ? "…" : "");
    return one.required ? `<${name}>` : `[${name}]`;
  });
  const options = command.options.map(({ flags }) => `[${flags.replace(/^-\w, /, "")}]`);
  const usage = [path, ...words, ...options].join(" ");
  const description = command.description().replaceAll(/\s+/g, " ").replaceAll("<", "\\<");
  const cells = [`\`${usage}\``, description].map((cell) => cell.replaceAll("|", "\\|"));
  return [`| ${cells.join(" | ")} |`, ...below];
}

export async function commandsPage(): Promise<string> {
  const cli = createCli({});
  const sections = [HEAD];
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    const loaded = await Promise.all(entries.map(async ({ load }) => (await load())(cli)));
    const rows = loaded.flatMap((command) => rowsOf(command, "skapi"));
    sections.push(
      `## ${heading.replace(/:$/, "")}`,
      ["| Command | What it does |", "| --- | --- |", ...rows].join("\n"),
    );
  }
  return `${sections.join("\n\n")}\n`;
}

if (import.meta.main) writeFileSync(COMMANDS_PATH, await commandsPage());
