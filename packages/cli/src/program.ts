import { type ErrorCode, errorInfo, SkapiError } from "@skapi/protocol/errors";
import { Command, CommanderError, type Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { type Cli, createCli } from "./cli.ts";
import { COMMANDS } from "./command-table.ts";
import { note, sayJson, showLive, styled } from "./terminal.ts";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { USAGE: 2, DAEMON_DOWN: 3 };

const ABOUT = `${manifest.description}

An owner serves a skill, sets its price, and sends a client an invite.
The client gives the skill a job, and gets back changes to its files.
A relay carries their messages, and cannot read them.`;

const EXAMPLES = `
An owner sells a job:
  skapi serve ./my-skill --detach
  skapi skill price my-skill 5 --currency USD
  skapi invite --for client --skills my-skill --access 14d

A client buys it:
  skapi connect <invite> --as acme
  skapi discover acme --accept    # see its prices, and accept them
  skapi call acme my-skill request="Fix the slow list" --dir .
  skapi jobs diff <job>
  skapi jobs apply <job>

Add --help to any command for its options.`;

/** What a newcomer may look for in the wrong group. */
const NEAR_MISSES: Record<string, string> = {
  "peers add": "skapi invite --for <name>",
  "peers show": "skapi trust show <peer>",
  "peers promote": "skapi trust promote <peer>",
  "peers demote": "skapi trust demote <peer>",
  "trust block": "skapi peers block <peer>",
  "trust unblock": "skapi peers unblock <peer>",
  "trust remove": "skapi peers remove <peer>",
  "trust accept": "skapi trust promote <peer>",
  "invite accept": "skapi connect <invite>",
  "invite *": "skapi invite --for <name>",
};

function rootCommand(): Command {
  return new Command("skapi")
    .option("--home <dir>", "the agent's folder (default: SKAPI_HOME, or ~/.skapi)")
    .option("--json", "print the result, or the error, as JSON");
}

/** Commander would list a parent's own options too, such as those of `invite` under `invite list`. */
function visibleGlobalOptions(command: Command): Option[] {
  return command.parent ? [...rootCommand().options] : [];
}

/** A mistyped subcommand reaches a group's default, which would only say that it takes no words. */
function unknownSubcommand(command: Command, path: string): string | undefined {
  const isDefault = command.name() === "list" && command.parent?.args[0] !== "list";
  const group = isDefault ? command.parent : command;
  if (!group?.commands.length) return undefined;
  const names = group.commands.map((child) => child.name()).join(", ");
  const guess = NEAR_MISSES[`${group.name()} ${group.args[0]}`] ?? NEAR_MISSES[`${group.name()} *`];
  const help = `${path.replace(/ list$/, "")} --help`;
  const next = guess === undefined ? `See: ${help}` : `You may want: ${guess}`;
  return `Unknown command '${group.args[0]}'. ${group.name()} has: ${names}\n${next}`;
}

/** Makes commander throw a usage error where it would print one and exit. */
function throwOnMisuse(command: Command, path: string, json: boolean): Command {
  for (const child of command.commands) throwOnMisuse(child, `${path} ${child.name()}`, json);
  return command
    .configureHelp({ showGlobalOptions: true, visibleGlobalOptions })
    .configureOutput({ outputError: () => {}, ...(json && { writeErr: () => {} }) })
    .exitOverride((error) => {
      if (error.exitCode === 0) throw error;
      const unknown =
        error.code === "commander.excessArguments" && unknownSubcommand(command, path);
      if (unknown) throw new SkapiError("USAGE", unknown);
      const said = error.code === "commander.help" ? "name a command" : error.message;
      const cause = said.replace(/^error: /, "").replace(/^./, (first) => first.toUpperCase());
      throw new SkapiError("USAGE", `${cause}\nSee: ${path} --help`);
    });
}

/** The whole command line, in which only the command named `wanted` is more than a summary. */
export async function buildProgram(cli: Cli, wanted: string | undefined): Promise<Command> {
  const program = rootCommand()
    .description(ABOUT)
    .version(manifest.version)
    .addHelpText("after", EXAMPLES);
  for (const [heading, entries] of Object.entries(COMMANDS)) {
    for (const { name, summary, load } of entries) {
      const command = name === wanted ? (await load())(cli) : new Command(name);
      program.addCommand(command.summary(summary).helpGroup(heading));
    }
  }
  program.commandsGroup(Object.keys(COMMANDS).at(-1)!);
  program.helpCommand("help [command]", "show a command's options and examples");
  return throwOnMisuse(program, "skapi", cli.json);
}

function report(error: unknown, json: boolean): void {
  if (error instanceof CommanderError) return;
  const interrupted = error instanceof Error && error.name === "AbortError";
  const info = errorInfo(interrupted ? new SkapiError("CANCELLED", "Interrupted.") : error);
  // A signal has set its own code already.
  process.exitCode ||= EXIT_CODES[info.code] ?? 1;
  showLive("");
  if (json) sayJson({ error: info });
  else note(styled("red", `error: ${info.message}`));
}

export async function runProgram(args: string[]): Promise<void> {
  const globals = throwOnMisuse(rootCommand(), "skapi", true);
  try {
    const [first, second, third] = globals.parseOptions(args).operands;
    const program = await buildProgram(
      createCli(globals.opts()),
      first === "help" ? second : first,
    );
    // Commander's own `help` goes only one level down.
    const words = first === "help" && second && third ? [second, third, "--help"] : args;
    await program.parseAsync(words, { from: "user" });
  } catch (error) {
    report(error, globals.opts()["json"] === true);
  }
}
