import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { SkapiError } from "@skapi/protocol/errors";
import { readAgent } from "../home/agent-file.ts";
import { isClaimed } from "./claim.ts";
import { storageError } from "../home/database.ts";
import { writePrivateFile } from "../files.ts";
import type { Home } from "../home/home.ts";
import { relayDir } from "./local-relay.ts";
import { launchdUnit, systemdUnit, type UnitPlan } from "./service-units.ts";
import { launcherPath } from "../shipped.ts";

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

function unitFor(home: Home, env: NodeJS.ProcessEnv, platform: NodeJS.Platform): Unit {
  const user = env["HOME"] || homedir();
  const usual = home.dir === join(user, ".skapi");
  const name = usual ? "skapi" : `skapi-${hash("sha256", home.dir).slice(0, 8)}`;
  const plan: UnitPlan = {
    command: [process.execPath, launcherPath(), "--home", home.dir, "serve"],
    // PATH is for the MCP servers in config.yaml. Keys stay out of the unit.
    env: { SKAPI_RELAY_DIR: relayDir(env), PATH: env["PATH"] ?? "/usr/bin:/bin" },
  };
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
    `skapi writes units for systemd and launchd only. Have this system run: skapi serve`,
  );
}

function notesFor(home: Home, env: NodeJS.ProcessEnv): string[] {
  return [
    isClaimed(home) && "First stop the daemon that is running now, with: skapi stop",
    readAgent(home) === undefined &&
      "This home is new, and would join the local network. For another, first run: " +
        "skapi serve --network <network>",
    Object.keys(env).some((key) => key.startsWith("SKAPI_MODEL")) &&
      `The service will not see SKAPI_MODEL and its kin. Put the model in ${home.config}.`,
    "Run this again after you move or replace Node or skapi.",
  ].filter((note) => note !== false);
}

/** Writes a user unit that runs `skapi serve` in this home. Turning it on is the user's act. */
export function installService(
  home: Home,
  env: NodeJS.ProcessEnv = process.env,
  platform: NodeJS.Platform = process.platform,
): InstalledService {
  const { path, text, enable } = unitFor(home, env, platform);
  try {
    mkdirSync(dirname(path), { recursive: true });
    writePrivateFile(path, text);
  } catch (error) {
    throw storageError(path, error);
  }
  return { path, enable, notes: notesFor(home, env) };
}
