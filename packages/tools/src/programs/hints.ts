// What a model is told after a command, where the jail is why it did not do what was meant.

import { posix } from "node:path";
import { firstFew } from "@skapi/protocol/first-few";
import { commandToAllow } from "@skapi/protocol/control/wanted";
import { isShared, packagesOf } from "@skapi/skill/permissions";
import { type Frame, workspaceOf } from "../call.ts";
import type { CommandResult } from "./run.ts";
import { scriptsInReach, whyNoScripts } from "./scripts.ts";

const INSTALLS =
  /\b(?:(?:pip[\d.]*|pipx|uv|poetry|conda|npm|pnpm|yarn|apt|apt-get)(?: -\S+)* (?:install|add|ci|i|sync)|venv|virtualenv)(?:\s|$)/;
const FAILED = /\berror\b|not found|No module named/i;
const NO_SERVER = /Connection refused|Failed to connect|CONNECTION_REFUSED|ECONNREFUSED/;
/** How pip, uv and npm name a package that they cannot get. */
const WANTED = {
  python:
    /(?:No matching distribution found for|Because) ([a-z\d][\w.-]{0,63})(?:[<>=!~[]|$| was not found)/im,
  npm: /request to \S+?\/((?:@[\w.-]{1,64}%2f)?\w[\w.-]{0,63}) failed: cache mode/i,
};

export function packageSentences({ skill }: Frame): string[] {
  const { python, npm } = packagesOf(skill);
  return [
    ...(python.length > 0
      ? [`Python has these packages, with or without a venv: ${python.join(", ")}.`]
      : []),
    ...(npm.length > 0 ? [`Node has these packages: ${npm.join(", ")}.`] : []),
  ];
}

/** Instructions say `python scripts/x.py`, and a model that follows them needs to know why not. */
function scriptHint(frame: Frame, command: string): string | undefined {
  const [named, script] =
    scriptsInReach(frame)
      .entries()
      .filter(([, one]) => !isShared(one.frame.skill, one.name))
      .find(([path]) => command.includes(posix.basename(path))) ?? [];
  if (script === undefined) return undefined;
  const way = whyNoScripts(script.frame) === undefined ? "Use RunScript." : "It cannot be run.";
  return `The shell cannot see the skill's ${named}. ${way}`;
}

function installHint(frame: Frame, output: string): string {
  for (const what of ["python", "npm"] as const) {
    const name = WANTED[what].exec(output)?.[1]?.replace(/%2f/i, "/");
    if (name === undefined) continue;
    const wanted = { skill: frame.skill.view.name, what, value: name };
    frame.call.log(
      `The model tried to install ${name}. A caller may have chosen that name, so check it before you run: ${commandToAllow(wanted)}`,
      wanted,
    );
  }
  const advice = "Nothing can be installed here, so go on with python3 and node as they are.";
  return [advice, ...packageSentences(frame)].join(" ");
}

export function shellHints(frame: Frame, command: string, ran: CommandResult): string[] {
  const output = `${ran.stdout}\n${ran.stderr}`;
  const hasFailed = ran.exitCode !== 0;
  const hints = [
    hasFailed && scriptHint(frame, command),
    INSTALLS.test(command) && (hasFailed || FAILED.test(output)) && installHint(frame, output),
    hasFailed &&
      NO_SERVER.test(output) &&
      "A server ends with the command that started it. Start it with &, wait for it and use it, all in one command.",
    hasFailed && ran.folder && `The current folder is ${ran.folder}.`,
  ];
  return hints.filter((hint) => typeof hint === "string");
}

/** What is gone, or will not reach the caller. */
export function fileHints(frame: Frame, ran: CommandResult): string[] {
  const { removed, written, deleted, emptied } = ran;
  const { tmp } = frame.call;
  const leftOutOf = workspaceOf(frame)?.leftOutOf ?? ((): string[] => []);
  const scratch = leftOutOf(written);
  const links = ran.links
    .filter(({ folder, name }) => folder === "workspace" && leftOutOf([name]).length === 0)
    .map(({ name }) => name);
  const hints = [
    tmp.isLost && "What earlier turns left in /tmp is gone.",
    emptied === "tmp" && "/tmp has been emptied.",
    deleted.some((path) => ran.stdout.includes(path)) &&
      "The script's own files in /tmp are not kept. Name a path in its arguments to keep one.",
    removed.length > 0 && `Only plain files are kept, so these are gone: ${firstFew(removed)}.`,
    links.length > 0 &&
      `Only the shell sees links, and the caller does not get them: ${firstFew(links)}.`,
    scratch.length > 0 &&
      `The caller does not get ${firstFew(scratch)}. Copy anything there that it wants to another path.`,
  ];
  tmp.isLost = false;
  return hints.filter((hint) => typeof hint === "string");
}
