import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { count } from "@skapi/client/words/format";
import { errnoOf } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import { launcherPath } from "@skapi/host/shipped";
import type { PeerName } from "@skapi/protocol/control/shapes";
import { errorInfo, messageOf, SkapiError } from "@skapi/protocol/errors";
import { shellWord } from "@skapi/protocol/shell";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { type LocalSkill, localSkillFor } from "../install/local-skill.ts";
import { installSkills, type Installed } from "../install/skills-folder.ts";
import { type Line, note, oneLine, styled } from "../terminal.ts";
import { asFullPath } from "../values.ts";

interface Flags {
  to?: string;
  remove?: true;
}

interface Wanted {
  peer: PeerName;
  skills: LocalSkill[];
  skipped: Installed["skipped"];
}

/** Claude Code's and Codex's, for whichever this user has. */
function usualFolders(): string[] {
  const has = (name: string): boolean => existsSync(join(homedir(), name));
  const claude = process.env["CLAUDE_CONFIG_DIR"] || join(homedir(), ".claude");
  const codex = has(".codex") || has(".agents") ? [join(homedir(), ".agents")] : [];
  const roots = existsSync(claude) || codex.length === 0 ? [claude, ...codex] : codex;
  return roots.map((root) => join(root, "skills"));
}

/** An agent's shell may have neither this one's SKAPI_HOME nor a clone's `bin`. */
function commandFor({ dir }: Home): string {
  const folders = (process.env["PATH"] ?? "").split(delimiter);
  const onPath = folders.some((folder) => existsSync(join(folder, "skapi")));
  const program = onPath ? ["skapi"] : [process.execPath, launcherPath()];
  const home = dir === join(homedir(), ".skapi") ? [] : ["--home", dir];
  return [...program, ...home].map(shellWord).join(" ");
}

async function nothingOf(cli: Cli, ref: string): Promise<Wanted> {
  const { peers } = await cli.request("peers/list", {});
  const { id = "", name = ref } = peers.find((peer) => [peer.id, peer.name].includes(ref)) ?? {};
  return { peer: { id, name }, skills: [], skipped: [] };
}

async function wantedOf(cli: Cli, ref: string): Promise<Wanted> {
  const card = await cli
    .ask("discover", { peer: ref, background: true })
    .catch((error: unknown) => {
      if (errorInfo(error).code !== "FORBIDDEN") throw error;
    });
  if (card === undefined) return nothingOf(cli, ref);
  if (card.changes.some(({ field }) => field !== "reach"))
    note(
      `${card.peer.name} has reworded a skill, and the old text is kept. See: skapi discover ${shellWord(card.peer.name)}`,
    );
  const wanted: Wanted = { peer: card.peer, skills: [], skipped: [] };
  const skapi = commandFor(cli.home);
  for (const view of card.skills) {
    const skill = localSkillFor(card, view, skapi);
    if (skill !== undefined) wanted.skills.push(skill);
    else
      wanted.skipped.push({
        name: view.name,
        reason: "its name is not safe to write into a command",
      });
  }
  return wanted;
}

function installedLines({ skills, removed }: Installed, peer: PeerName): Line[] {
  const listed = (heading: string, list: Installed["skills"]): Line[] =>
    list.length === 0
      ? []
      : [
          `${heading} ${count(list.length, "skill")} of ${peer.name}'s:`,
          ...list.map(({ path }) => `  ${path}`),
        ];
  const lines = [...listed("Installed", skills), ...listed("Removed", removed)];
  if (skills.length > 0)
    lines.push("Your agent now calls them like its own. Run this again to update them.");
  return lines.length > 0 ? lines : [`No skill of ${peer.name}'s was installed or removed.`];
}

async function run(cli: Cli, ref: string, { to, remove }: Flags): Promise<void> {
  const { peer, skills, skipped } = await (remove ? nothingOf : wantedOf)(cli, ref);
  const each = (to === undefined ? usualFolders() : [to]).map((dir) => {
    try {
      return installSkills(dir, cli.home.dir, peer, skills);
    } catch (error) {
      if (errnoOf(error) === undefined) throw error;
      throw new SkapiError("BAD_FILE", `Cannot write skills to ${dir}: ${messageOf(error)}`);
    }
  });
  const done: Installed = {
    skills: each.flatMap((one) => one.skills),
    removed: each.flatMap((one) => one.removed),
    skipped: [...skipped, ...each.flatMap((one) => one.skipped)],
  };
  cli.print(done, () => installedLines(done, peer));
  note(
    ...done.skipped.map(({ name, reason }) =>
      styled("yellow", oneLine(`Skipped ${name}: ${reason}.`)),
    ),
  );
}

export function installCommand(cli: Cli): Command {
  return command(
    "install <peer>",
    "Write a small Agent Skill for each of a peer's, so that Claude Code or Codex calls it like its own. " +
      "Running it again updates and removes what it wrote, and nothing else.",
    "skapi install acme",
    "skapi install acme --to .claude/skills    # for one project",
  )
    .option(
      "--to <dir>",
      "the folder of skills (default: ~/.claude/skills, ~/.agents/skills or both)",
      asFullPath,
    )
    .option("--remove", "remove them all")
    .action((peer: string, flags: Flags) => run(cli, peer, flags));
}
