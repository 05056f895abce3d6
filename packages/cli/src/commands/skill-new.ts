import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";

function skillFile(name: string): string {
  return `---
# Peers see this front matter's name, description, hint, version, schemas and tier.
name: ${JSON.stringify(name)}
description: Answers a request. Say here what the skill does.
when_to_use: Say here when another agent should choose it.
version: "0.1.0"
skapi:
  input: { request: str } # str, int, float, bool, dict or list[T], with ? for optional
  output: { result: str }
  min_tier: known # untrusted, known, internal or privileged
---

Answer the request briefly and accurately. Replace this text with your own instructions: it is the
system prompt, and it stays on your machine.
`;
}

const HANDLER = `// Private code, run in a sandbox. Delete this file, and the model alone answers.
export default async (input: { request: string }, ctx) => {
  // To ask the model, with the body of SKILL.md as its system prompt:
  //   return { result: await ctx.llm({ user: input.request }) };
  const words = input.request.split(/\\s+/).filter(Boolean);
  return { result: \`Words in your request: \${words.length}\` };
};
`;

function create(cli: Cli, path: string, promptOnly: boolean): void {
  const dir = resolve(path);
  const name = basename(dir);
  const files = { "SKILL.md": skillFile(name), ...(!promptOnly && { "handler.ts": HANDLER }) };
  const taken = ["SKILL.md", "handler.ts", "handler.js"].find((file) =>
    existsSync(join(dir, file)),
  );
  if (taken !== undefined) {
    throw new SkapiError("CONFLICT", `${join(path, taken)} exists already. Choose another folder.`);
  }
  try {
    mkdirSync(dir, { recursive: true });
    for (const [file, text] of Object.entries(files))
      writeFileSync(join(dir, file), text, { flag: "wx" });
  } catch (error) {
    throw new SkapiError("BAD_FILE", `Cannot write in ${path}: ${messageOf(error)}.`);
  }
  cli.print({ name, path: dir, files: Object.keys(files) }, () => [
    `Wrote ${Object.keys(files).join(" and ")} in ${path}. Edit, and then:`,
    `  skapi skill try ${shellWord(path)} request="hello there"`,
    `  skapi skill check ${shellWord(path)}`,
    `  skapi serve ${shellWord(path)} --detach`,
  ]);
}

export function newCommand(cli: Cli): Command {
  return command(
    "new <path>",
    "Start a skill in a folder, after which it is named.",
    "skapi skill new ./summarize",
  )
    .option("--prompt-only", "write no handler: the model alone answers")
    .action((path: string, flags: { promptOnly?: true }) =>
      create(cli, path, flags.promptOnly === true),
    );
}
