import { allowedWords, verdictOf } from "@skapi/client/words/readiness";
import { type PermissionChange, SWITCHES } from "@skapi/protocol/control/permissions";
import type { SkillStatus } from "@skapi/protocol/control/skills";
import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { type Line, note, styled, whileWaiting } from "../terminal.ts";
import { asRepeated } from "../values.ts";
import { approvalLines } from "../views/authority.ts";
import { troubleLines } from "../views/skills.ts";

interface Flags {
  python?: string[];
  npm?: string[];
  share?: string[];
  skills?: string[];
  fetch?: string[];
  tools?: string[];
  yes?: true;
}

/** A comma also joins a package's versions and its extras, as in `a[b,c]>=1,<2`. */
const BETWEEN_PACKAGES = /,(?! *[<>=!~]|[^[\]]*\])/;

function packagesIn(lists: string[] = []): string[] {
  return lists
    .flatMap((list) => list.split(BETWEEN_PACKAGES))
    .map((one) => one.trim())
    .filter((one) => one !== "");
}

function changeOf(skill: string, words: string[], flags: Flags): PermissionChange {
  const { share = [], fetch = [] } = flags;
  const [python, npm] = [packagesIn(flags.python), packagesIn(flags.npm)];
  const [skills, tools] = [packagesIn(flags.skills), packagesIn(flags.tools)];
  const choices = `${SWITCHES.join(", ")}, --python, --npm, --share, --skills, --tools or --fetch`;
  const switches = words.map((word) => {
    const known = SWITCHES.find((name) => name === word);
    if (known === undefined) throw new SkapiError("USAGE", `${word} is not one of ${choices}.`);
    return known;
  });
  if ([switches, python, npm, share, skills, fetch, tools].flat().length === 0)
    throw new SkapiError("USAGE", `Name one of ${choices}.`);
  return { skill, switches, python, npm, share, skills, fetch, tools };
}

/** What a change opens to the skill, and so to whoever steers its model. */
function riskLines({
  switches,
  python,
  npm,
  share,
  skills,
  fetch,
  tools,
}: PermissionChange): string[] {
  const scripts = [
    "run its scripts on a caller's files, with no network and none of your own files.",
    "  A script that loads a caller's code into itself gives away all of the folder but SKILL.md.",
    "  The strings in its scripts' code may reach a caller.",
  ];
  const shell = [
    "run any command that its model writes, with no network and none of your own files.",
    "  A command sees the caller's files, the shared ones and this machine's programs.",
  ];
  const web = [
    "fetch public pages from this machine, at URLs that a caller, a page or the skill has named.",
    "  Its card says so, and those who already call it must accept that.",
  ];
  return [
    ...(switches.includes("scripts") ? scripts : []),
    ...(switches.includes("shell") ? shell : []),
    ...(switches.includes("web") ? web : []),
    ...(python.length > 0
      ? [`use these packages from your Python index: ${python.join(" ")}`]
      : []),
    ...(npm.length > 0 ? [`use these packages from your npm registry: ${npm.join(" ")}`] : []),
    ...(tools.length > 0
      ? [
          `use these tools with your rights, for any of its callers: ${tools.join(" ")}`,
          "  A caller can have whatever they give. Its card says that it has connectors.",
        ]
      : []),
    ...share.map((path) => `give a caller all of ${path}`),
    ...(skills.length > 0
      ? [`show its model these skills, and use them for any of its callers: ${skills.join(" ")}`]
      : []),
    ...fetch.map((url) => `send anything that it has read, its own text too, to ${url}`),
  ].map((risk) => `    ${risk}`);
}

function permissionLines(after: SkillStatus): Line[] {
  const { name, permissions } = after;
  const given = allowedWords(permissions);
  return [
    `${name} now has: ${given.join(", ") || "none of these"}.`,
    ...troubleLines([after]),
    ...(after.readiness.ready && !after.readiness.unjudged
      ? [`It is ${verdictOf(after.readiness)}.`]
      : []),
  ];
}

function changeCommand(verb: string, description: string, ...examples: string[]): Command {
  return command(`${verb} <skill> [${SWITCHES.join("|")}...]`, description, ...examples)
    .option(
      "--python <packages>",
      "Python packages for its programs, with commas between",
      asRepeated,
    )
    .option("--npm <packages>", "npm packages for its programs, with commas between", asRepeated)
    .option(
      "--share <path>",
      "a file or folder of the skill that may reach a caller; may be repeated",
      asRepeated,
    )
    .option(
      "--skills <names>",
      "served skills that its model may bring in, with commas between; plugin:* names all of a plugin's",
      asRepeated,
    )
    .option("--fetch <url>", "requests to this URL and below; may be repeated", asRepeated)
    .option(
      "--tools <tools>",
      "tools of your MCP servers, as server/tool, with commas between",
      asRepeated,
    )
    .option("-y, --yes", "ask nothing");
}

export function allowCommand(cli: Cli): Command {
  return changeCommand(
    "allow",
    "Give a served skill something that it needs, without editing it.",
    "skapi skill allow pdf scripts shell --python pypdf,reportlab",
    "skapi skill allow close-month --skills reconcile,forecast",
    "skapi skill allow advisories --fetch https://api.osv.dev/v1/",
    "skapi skill allow triage --tools tickets/search,tickets/comment",
  ).action(async (skill: string, words: string[], flags: Flags) => {
    const change = changeOf(skill, words, flags);
    const control = await cli.control();
    const risks = riskLines(change);
    const approval = risks.length > 0 ? await control("skills/approval", { skill }) : undefined;
    if (approval) {
      note(
        styled("bold", `As its folder is now, ${approval.skill} could:`),
        ...risks,
        ...(approval.needed ? ["This approves it too.", ...approvalLines(approval)] : []),
      );
      if (!flags.yes) await confirm("Allow?");
    }
    const after = await whileWaiting(
      "Installing its packages",
      control("skills/allow", { ...change, digest: approval?.digest }),
    );
    cli.print(after, () => permissionLines(after));
  });
}

export function disallowCommand(cli: Cli): Command {
  return changeCommand(
    "disallow",
    "Take back what a skill was allowed, or has by default.",
    "skapi skill disallow payroll workspace",
  ).action(async (skill: string, words: string[], flags: Flags) => {
    const after = await cli.request("skills/disallow", changeOf(skill, words, flags));
    cli.print(after, () => permissionLines(after));
  });
}
