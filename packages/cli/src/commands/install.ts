import { count } from "@skapi/client/words/format";
import { errnoOf } from "@skapi/host/files";
import type { Discovery } from "@skapi/protocol/control/calls";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { errorInfo, messageOf, SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { clientFolders } from "../install/client-folders.ts";
import { localSkillFor } from "../install/local-skill.ts";
import { rememberFolders } from "../install/refresh.ts";
import { installSkills, type Installed } from "../install/skills-folder.ts";
import { checkedRunRequest, type RunFlags, withRunOptions } from "../run-flags.ts";
import { type Line, note, oneLine, styled } from "../terminal.ts";
import { asFullPath } from "../values.ts";

interface Flags extends RunFlags {
  to?: string;
  remove?: true;
}

async function peerNamed(cli: Cli, ref: string): Promise<PeerName> {
  const { peers } = await cli.request("peers/list", {});
  const { id = "", name = ref } = peers.find((peer) => [peer.id, peer.name].includes(ref)) ?? {};
  return { id, name };
}

/** Undefined once access has ended. */
async function cardOf(cli: Cli, ref: string): Promise<Discovery | undefined> {
  const card = await cli
    .ask("discover", { peer: ref, background: true })
    .catch((error: unknown) => {
      if (errorInfo(error).code !== "FORBIDDEN") throw error;
      return undefined;
    });
  if (card?.changes.some(({ field }) => field !== "reach"))
    note(
      `${card.peer.name} has reworded a skill, and the old text is kept. See: skapi discover ${shellWord(card.peer.name)}`,
    );
  return card;
}

function readersLine(clients: string[]): string {
  return clients.length === 0
    ? "No coding agent was found, so these are the usual folders. If yours reads another, name it with --to."
    : `${new Intl.ListFormat("en").format(clients)} can call them from the next start.`;
}

function runnersLine({ facts }: Discovery, commands: string[]): string {
  const able = facts.filter((one) => one.commands).map(({ skill }) => skill);
  return oneLine(
    able.length === 0
      ? "None of them can use --run."
      : `With a folder, ${able.join(", ")} may run here, in a jail: ${commands.join("; ")}`,
  );
}

function installedLines({ skills, removed }: Installed, peer: PeerName): Line[] {
  const listed = (heading: string, list: Installed["skills"]): Line[] =>
    list.length === 0
      ? []
      : [
          `${heading} ${count(new Set(list.map(({ name }) => name)).size, "skill")} of ${peer.name}'s:`,
          ...list.map(({ path }) => `  ${path}`),
        ];
  const lines = [...listed("Installed", skills), ...listed("Removed", removed)];
  return lines.length > 0 ? lines : [`No skill of ${peer.name}'s was installed or removed.`];
}

async function run(cli: Cli, ref: string, { to, remove, ...flags }: Flags): Promise<void> {
  const allowed = await checkedRunRequest(flags);
  const runs = allowed && { run: allowed.commands, runWith: allowed.with };
  const card = remove ? undefined : await cardOf(cli, ref);
  const peer = card?.peer ?? (await peerNamed(cli, ref));
  const folders = to === undefined ? clientFolders() : new Map([[to, []]]);
  const each = [...folders].map(([dir, clients]) => {
    const skills = card?.skills.map((view) => localSkillFor(card, view, dir, cli.home.dir, runs));
    try {
      return { ...installSkills(dir, cli.home.dir, peer, skills ?? []), clients };
    } catch (error) {
      if (errnoOf(error) === undefined) throw error;
      throw new SkapiError("BAD_FILE", `Cannot write skills to ${dir}: ${messageOf(error)}`);
    }
  });
  rememberFolders(cli.home, [...folders.keys()]);
  const done: Installed = {
    skills: each.flatMap((one) => one.skills),
    removed: each.flatMap((one) => one.removed),
    skipped: each.flatMap((one) => one.skipped),
  };
  const clients = each.flatMap((one) => (one.skills.length > 0 ? one.clients : []));
  cli.print({ ...done, clients }, () => [
    ...installedLines(done, peer),
    ...(to === undefined && done.skills.length > 0 ? [readersLine(clients)] : []),
    ...(card && runs ? [runnersLine(card, runs.run)] : []),
  ]);
  note(
    ...done.skipped.map(({ name, reason }) =>
      styled("yellow", oneLine(`Skipped ${name}: ${reason}.`)),
    ),
  );
}

export function installCommand(cli: Cli): Command {
  const made = command(
    "install <peer>",
    "Write a small Agent Skill for each of a peer's, so that Claude Code, Codex, Gemini CLI or opencode calls it like its own. " +
      "Running it again updates and removes what it wrote, and nothing else.",
    "skapi install acme",
    "skapi install acme --to .claude/skills    # for one project",
    'skapi install acme --to .claude/skills --run "npm test"',
  )
    .option(
      "--to <dir>",
      "the folder of skills (default: where each client that you have looks)",
      asFullPath,
    )
    .option("--remove", "remove them all");
  return withRunOptions(made).action((peer: string, flags: Flags) => run(cli, peer, flags));
}
