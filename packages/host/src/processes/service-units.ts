export interface UnitPlan {
  /** The program and its arguments. */
  command: [string, ...string[]];
  env: Record<string, string>;
  description?: string;
}

/** Longer than the core's drain and the bridge's stop together. */
const STOP_SECONDS = 40;
const RESTART_SECONDS = 5;

/** systemd reads C's escapes inside quotes, as JSON writes them, and expands `%` everywhere. */
function systemdWord(text: string): string {
  return JSON.stringify(text).replaceAll("%", "%%");
}

export function systemdUnit({
  command: [program, ...args],
  env,
  description = "skapi agent",
}: UnitPlan): string {
  // Only arguments have their variables expanded.
  const words = [program, ...args.map((arg) => arg.split("$").join("$$"))].map(systemdWord);
  return [
    "[Unit]",
    `Description=${description}`,
    "# Keep trying: the network may come up long after the machine.",
    "StartLimitIntervalSec=0",
    "",
    "[Service]",
    `ExecStart=${words.join(" ")}`,
    ...Object.entries(env).map(([key, value]) => `Environment=${systemdWord(`${key}=${value}`)}`),
    "Restart=on-failure",
    `RestartSec=${RESTART_SECONDS}`,
    "# Only the supervisor is signalled, so that it can drain the core before it stops the bridge.",
    "KillMode=mixed",
    `TimeoutStopSec=${STOP_SECONDS}`,
    "",
    "[Install]",
    "WantedBy=default.target",
    "",
  ].join("\n");
}

function xmlString(text: string): string {
  return `<string>${text.replaceAll(/[&<>\r]/g, (char) => `&#${char.charCodeAt(0)};`)}</string>`;
}

export function launchdUnit(label: string, { command, env }: UnitPlan): string {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0">',
    "<dict>",
    `  <key>Label</key>${xmlString(label)}`,
    "  <key>ProgramArguments</key>",
    "  <array>",
    ...command.map((word) => `    ${xmlString(word)}`),
    "  </array>",
    "  <key>EnvironmentVariables</key>",
    "  <dict>",
    ...Object.entries(env).map(([key, value]) => `    <key>${key}</key>${xmlString(value)}`),
    "  </dict>",
    "  <key>RunAtLoad</key><true/>",
    "  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>",
    `  <key>ThrottleInterval</key><integer>${RESTART_SECONDS}</integer>`,
    `  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>`,
    "</dict>",
    "</plist>",
    "",
  ].join("\n");
}
