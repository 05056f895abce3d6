import { fromNow } from "@skapi/client/words/format";
import type { Command } from "commander";
import open from "open";
import { type Cli, command } from "../cli.ts";
import { note } from "../terminal.ts";

export function consoleCommand(cli: Cli): Command {
  return command(
    "console",
    "Open the owner's console in a browser: who can use what, until when, and what happened.",
    "skapi console",
    "skapi console --no-open",
  )
    .option("--no-open", "only print the link (the default when output is not a terminal)")
    .action(async (flags: { open: boolean }) => {
      const link = await cli.request("console/link", {});
      cli.print(link, () => [link.url]);
      if (cli.json) return;
      const { port } = new URL(link.url);
      note(`The link works once, and expires ${fromNow(link.expiresAt)}. Keep it to yourself.`);
      if (process.env.SSH_CONNECTION) {
        note(`To reach it from your own machine: ssh -L ${port}:127.0.0.1:${port} <this machine>`);
      } else if (flags.open && process.stdout.isTTY) {
        note("Opening it in your browser. If none opens, paste the link into one.");
        // The line above already says what to do without a browser.
        await open(link.url).catch(() => {});
      }
    });
}
