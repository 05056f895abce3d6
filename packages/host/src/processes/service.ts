import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { readAgent } from "../home/agent-file.ts";
import { isClaimed } from "./claim.ts";
import { storing } from "../home/database.ts";
import { writePrivateFile } from "../files.ts";
import type { Home } from "../home/home.ts";
import { relayDir } from "./local-relay.ts";
import { launchdUnit, systemdUnit, type UnitPlan } from "./service-units.ts";
import { launcherPath } from "../shipped.ts";
import { firstLink } from "../home/agent-choice.ts";
import { certificatesOf } from "./child.ts";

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

const PROXY_VARIABLES = /^(https|no)_proxy$/i;
const AFTER_A_MOVE = "Run this again after you move or replace Node or skapi.";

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

function notesFor(home: Home, env: NodeJS.ProcessEnv): string[] {
  return [
    isClaimed(home) && "First stop the daemon that is running now, with: skapi stop",
    readAgent(home) === undefined &&
      firstLink(home) === "local" &&
      "This home is new, and would join the local network. For another, first run: " +
        "skapi serve --network <network>",
    Object.keys(env).some((key) => /^SKAPI_(?:MODEL|REVIEWER)/.test(key)) &&
      `The service will not see SKAPI_MODEL and its kin. Put the model in ${home.config}.`,
    AFTER_A_MOVE,
  ].filter((note) => note !== false);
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
  const proxies = Object.entries(env).filter(([key, value]) => value && PROXY_VARIABLES.test(key));
  const plan: UnitPlan = {
    command: [process.execPath, launcherPath(), "--home", home.dir, "serve"],
    // PATH is for the MCP servers in config.yaml. A model's key stays out of the unit.
    env: {
      SKAPI_RELAY_DIR: relayDir(env),
      PATH: env["PATH"] ?? "/usr/bin:/bin",
      ...(Object.fromEntries(proxies) as Record<string, string>),
      ...certificatesOf(env),
    },
  };
  return write(unitFor(name, plan, env, platform), notesFor(home, env));
}

/** Likewise for `skapi relay` with these options. Each data folder has a unit of its own. */
export function installRelayService(dir: string, options: string[]): InstalledService {
  const plan: UnitPlan = {
    command: [process.execPath, launcherPath(), "relay", "--data", dir, ...options],
    env: certificatesOf(process.env),
    description: "skapi relay",
  };
  const name = `skapi-relay-${hash("sha256", dir).slice(0, 8)}`;
  return write(unitFor(name, plan, process.env, process.platform), [AFTER_A_MOVE]);
}
