import { readFileSync } from "node:fs";
import { shippedPath } from "@skapi/host/shipped";
import { LOCAL_ERROR_CODES, PEER_ERRORS } from "@skapi/protocol/errors";
import { expect, test } from "vitest";
import { COMMANDS_PATH, commandsPage } from "../../../scripts/commands.ts";
import { createCli } from "./cli.ts";
import { COMMANDS } from "./command-table.ts";

const manual = readFileSync(shippedPath("docs/reference/cli.md"), "utf8");
const cli = createCli({ home: "/nonexistent" });

function withChildren(command, parent) {
  const path = `${parent} ${command.name()}`;
  return [{ path, command }, ...command.commands.flatMap((child) => withChildren(child, path))];
}

const entries = Object.values(COMMANDS).flat();
const loaded = await Promise.all(entries.map(async ({ load }) => (await load())(cli)));
const commands = loaded.flatMap((command) => withChildren(command, "skapi"));

test("each command has the name under which it is loaded", () => {
  expect(loaded.map((command) => command.name())).toEqual(entries.map(({ name }) => name));
});

test.for(commands)("$path has an example", ({ path, command }) => {
  let help = "";
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  expect(help.split(/\nExamples?:\n/)[1]).toContain(path);
});

test("the manual lists today's commands (else run: node scripts/commands.ts)", async () => {
  expect(readFileSync(COMMANDS_PATH, "utf8")).toBe(await commandsPage());
});

test("the manual explains every error code", () => {
  const table = manual.slice(manual.indexOf("## Error codes"));
  const codes = [...Object.keys(PEER_ERRORS), ...LOCAL_ERROR_CODES];
  expect(codes.filter((code) => !table.includes(`\`${code}\``))).toEqual([]);
});

test("no option takes an unset variable for the current folder", () => {
  const options = commands.flatMap(({ path, command }) =>
    command.options
      .filter(({ flags }) => /<(dir|path|file|commit)>/.test(flags))
      .map((option) => ({ name: `${path} ${option.long}`, option })),
  );
  expect(options.map(({ name }) => name)).toContain("skapi jobs apply --out");
  for (const { name, option } of options)
    expect(() => option.parseArg?.(""), name).toThrow("It is empty");
});
