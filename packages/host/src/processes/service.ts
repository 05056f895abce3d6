import { hash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { readAgent } from "../home/agent-file.ts";
import { loadConfig } from "../home/config.ts";
import { kindOfVariable, variablesNamedIn } from "../home/variables.ts";
import { isClaimed } from "./claim.ts";
import { storing } from "../home/database.ts";
import { writePrivateFile } from "../files.ts";
import type { Home } from "../home/home.ts";
import { relayDir } from "./local-relay.ts";
import { launchdUnit, systemdUnit, type UnitPlan } from "./service-units.ts";
import { launcherPath } from "../shipped.ts";
import { firstLink } from "../home/agent-choice.ts";

export interface InstalledService {
  path: string;
  /** The commands that turn it on. */
  enable: string[];
  notes: string[];
}

interface Unit {
  path: string;
  text: string;
  enable: string[];
}

const AFTER_A_MOVE = "Run this again after you move Node or skapi, or change a variable.";

function userDir(env: NodeJS.ProcessEnv): string {
  return env["HOME"] || homedir();
}

function unitFor(
  name: string,
  plan: UnitPlan,
  env: NodeJS.ProcessEnv,
  platform: NodeJS.Platform,
): Unit {
  const user = userDir(env);
  if (platform === "darwin") {
    const file = `Library/LaunchAgents/${name}.plist`;
    const enable = [`launchctl bootstrap gui/$(id -u) ~/${file}`];
    return { path: join(user, file), text: launchdUnit(name, plan), enable };
  }
  if (platform === "linux") {
    const folder = join(env["XDG_CONFIG_HOME"] || join(user, ".config"), "systemd/user");
    const enable = [
      "systemctl --user daemon-reload",
      `systemctl --user enable --now ${name}.service`,
      "loginctl enable-linger",
    ];
    return { path: join(folder, `${name}.service`), text: systemdUnit(plan), enable };
  }
  throw new SkapiError(
    "USAGE",
    `skapi writes units for systemd and launchd only. Have this system run the command itself.`,
  );
}

function notesFor(home: Home): string[] {
  return [
    isClaimed(home) && "First stop the daemon that is running now, with: skapi stop",
    readAgent(home) === undefined &&
      firstLink(home) === "local" &&
      "This home is new, and would join the local network. For another, first run: " +
        "skapi serve --network <network>",
    AFTER_A_MOVE,
  ].filter((note) => note !== false);
}

/** Node's own format has no escapes, but three kinds of quotes. */
function envLine([name, value]: [string, string]): string {
  const quote = ["'", "`"].find((one) => !value.includes(one));
  if (quote !== undefined) return `${name}=${quote}${value}${quote}\n`;
  throw new SkapiError(
    "USAGE",
    `A service cannot be given ${name}, which has both ' and \` in it.`,
  );
}

/**
 * Gives a service what a process that was started here would follow. Secrets go into a private file
 * in `dir`, which Node reads, since a unit is shown by `systemctl` and often copied about.
 */
function carry(
  dir: string,
  env: NodeJS.ProcessEnv,
  args: string[],
  named: string[] = [],
): Pick<UnitPlan, "command" | "env"> & { notes: string[] } {
  const [open, secret]: [[string, string][], [string, string][]] = [[], []];
  for (const [name, value] of Object.entries(env)) {
    const kind = named.includes(name) ? "secret" : kindOfVariable(name);
    if (!value || kind === undefined) continue;
    (kind === "secret" ? secret : open).push([name, kind === "path" ? resolve(value) : value]);
  }
  const file = join(dir, "service.env");
  storing(file, () => {
    if (secret.length === 0) return rmSync(file, { force: true });
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    writePrivateFile(file, secret.map(envLine).join(""));
  });
  const names = (some: [string, string][]): string => some.map(([name]) => name).join(", ");
  const unset = [...new Set(named)].filter((name) => !env[name]);
  return {
    command: [
      process.execPath,
      ...(secret.length > 0 ? [`--env-file-if-exists=${file}`] : []),
      launcherPath(),
      ...args,
    ],
    env: Object.fromEntries(open),
    notes: [
      `It has these variables as they are now: ${names(open)}`,
      secret.length > 0 && `It reads these from ${file}: ${names(secret)}`,
      unset.length > 0 && `config.yaml names ${unset.join(", ")}. Set that, and run this again.`,
    ].filter((note) => note !== false),
  };
}

function write({ path, text, enable }: Unit, notes: string[]): InstalledService {
  storing(path, () => {
    mkdirSync(dirname(path), { recursive: true });
    writePrivateFile(path, text);
  });
  return { path, enable, notes };
}

/** Writes a user unit that runs `skapi serve` in this home. Turning it on is the user's act. */
export function installService(
  home: Home,
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): InstalledService {
  const usual = home.dir === join(userDir(env), ".skapi");
  const name = usual ? "skapi" : `skapi-${hash("sha256", home.dir).slice(0, 8)}`;
  const { notes, ...plan } = carry(
    home.dir,
    { PATH: "/usr/bin:/bin", ...env, SKAPI_RELAY_DIR: relayDir(env) },
    ["--home", home.dir, "serve"],
    variablesNamedIn(loadConfig(home, {})),
  );
  return write(unitFor(name, plan, env, platform), [...notes, ...notesFor(home)]);
}

/** Likewise for `skapi relay` with these options. Each data folder has a unit of its own. */
export function installRelayService(dir: string, options: string[]): InstalledService {
  const shared = Object.entries(process.env).filter(([name]) => /^(NODE|SSL)_/.test(name));
  const { command, env } = carry(dir, Object.fromEntries(shared), [
    "relay",
    "--data",
    dir,
    ...options,
  ]);
  const plan: UnitPlan = { command, env, description: "skapi relay" };
  const name = `skapi-relay-${hash("sha256", dir).slice(0, 8)}`;
  return write(unitFor(name, plan, process.env, process.platform), [AFTER_A_MOVE]);
}
