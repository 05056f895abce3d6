// Which of a skill's wants it has not been given, and the words of `skill allow` that give them.

import { coversName } from "@skapi/guard/covers";
import { splitConnector } from "@skapi/protocol/connector-names";
import type { Need } from "@skapi/protocol/control/permissions";
import { shellWord } from "@skapi/protocol/shell";
import { skillNamed } from "../plugin.ts";
import type { Skill } from "../skill.ts";

/** What the home has that a skill can be given. */
export interface Givable {
  served: ReadonlyMap<string, Skill>;
  /** The names under `mcp_servers`. */
  servers: readonly string[];
}

export interface Unmet {
  need: Need;
  /** For `skill allow`. Only names that the home or the skill's folder has. */
  words: string[];
  /** What that line cannot give, and what would. */
  advice: string[];
}

const NO_WAY = {
  toolchain:
    "It can build or test a project with the caller's own toolchain only if the caller names the command, with --run.",
  network: "No script or command has a network, and nothing allows one.",
};

export function allowCommandFor({ view }: Skill, words: string[]): string {
  return ["skapi skill allow", shellWord(view.name), ...words].join(" ");
}

function listOption(option: string, names: string[]): string[] {
  return names.length > 0 ? [option, names.map(shellWord).join(",")] : [];
}

/** One with a handler can be called, but not brought in. A comma would name two on the line. */
export function servedSibling({ served }: Givable, name: string): Skill | undefined {
  const prompts = [...served.values()].filter(
    ({ runner, view }) => runner.type === "prompt" && !view.name.includes(","),
  );
  return skillNamed(prompts, name);
}

function unmetSkills(skill: Skill, need: Need, home: Givable): Unmet[] {
  const had = [...skill.permitted.skills, ...skill.authority.skills, skill.view.name];
  const named = new Set(need.values.map((name) => servedSibling(home, name)?.view.name ?? name));
  const values = [...named].filter((name) => !had.includes(name));
  if (values.length === 0) return [];
  const { here = [], absent = [] } = Object.groupBy(values, (name) =>
    servedSibling(home, name) ? "here" : "absent",
  );
  const then = allowCommandFor(skill, listOption("--skills", absent));
  const advice = absent.length > 0 ? [`Serve ${absent.join(", ")} too, and then run: ${then}`] : [];
  return [{ need: { ...need, values }, words: listOption("--skills", here), advice }];
}

function unmetTools(skill: Skill, need: Need, { servers }: Givable): Unmet[] {
  const allowed = skill.permitted.tools.map(splitConnector);
  const wanted = need.values.map((name) => {
    const [service = "", tool] = name.split("/");
    const server = servers.find((one) => one.toLowerCase() === service.toLowerCase());
    return { name, service, server, tool };
  });
  // Only the owner knows which server stands for "a CRM", so any tool counts for one not named.
  const missing = wanted.filter(({ server, tool }) =>
    tool === undefined
      ? !allowed.some((one) => server === undefined || one.server === server)
      : !allowed.some((one) => one.tool === tool),
  );
  if (wanted.length > 0 ? missing.length === 0 : allowed.length > 0) return [];
  const { known = [], open = [] } = Object.groupBy(missing, ({ server, tool }) =>
    server && tool ? "known" : "open",
  );
  const pathOf = ({ server, service, tool = "TOOL" }: (typeof wanted)[number]): string =>
    `${server ?? service}/${tool}`;
  const rest = wanted.length > 0 ? open.map(pathOf) : ["SERVER/TOOL"];
  const then = allowCommandFor(skill, listOption("--tools", rest));
  return [
    {
      need: { ...need, values: missing.map(({ name }) => name) },
      words: listOption("--tools", known.map(pathOf)),
      advice: [
        "A connector works in your account, and not in the caller's.",
        ...(rest.length > 0
          ? [`With its server under mcp_servers in config.yaml, run: ${then}`]
          : []),
      ],
    },
  ];
}

/** Nothing, if the skill has it. */
export function unmetPart(skill: Skill, need: Need, home: Givable): Unmet[] {
  const { what } = need;
  if (what === "skills") return unmetSkills(skill, need, home);
  if (what === "tools") return unmetTools(skill, need, home);
  if (what === "toolchain" || what === "network")
    return [{ need, words: [], advice: [NO_WAY[what]] }];
  if (what !== "share") return skill.permitted[what] ? [] : [{ need, words: [what], advice: [] }];
  const values = need.values.filter(
    (value) => !skill.permitted.share.some((path) => coversName(path, value)),
  );
  const words = values.flatMap((path) => ["--share", shellWord(path)]);
  const advice = ["Callers can get all of what is shared."];
  return values.length > 0 ? [{ need: { ...need, values }, words, advice }] : [];
}
