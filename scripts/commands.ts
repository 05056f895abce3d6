// Lists the commands as their own help has them. Run this file to write docs/reference/commands.md.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCli } from "../packages/cli/src/cli.ts";
import { COMMANDS } from "../packages/cli/src/command-table.ts";

export const COMMANDS_PATH = join(import.meta.dirname, "../docs/reference/commands.md");

const HEAD = `# Commands

Add \`--help\` to any command for its options and an example, as in \`skapi skill price --help\`. [The command line](cli.md) has what they have in common. \`node scripts/commands.ts\` writes this page.`;

export async function commandsPage(): Promise<string> {
  const cli = createCli({});
  const sections = [HEAD];
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    const rows = await Promise.all(
      entries.map(async ({ name, summary, load }) => {
        const below = (await load())(cli).commands.map((child) => `\`${child.name()}\``);
        const more = below.length > 0 ? ` (${below.join(", ")})` : "";
        return `| \`skapi ${name}\` | ${summary[0]?.toUpperCase()}${summary.slice(1)}${more} |`;
      }),
    );
    sections.push(
      `## ${heading.replace(/:$/, "")}`,
      ["| Command | What it does |", "| --- | --- |", ...rows].join("\n"),
    );
  }
  return `${sections.join("\n\n")}\n`;
}

if (import.meta.main) writeFileSync(COMMANDS_PATH, await commandsPage());
