import { once } from "node:events";
import { daemonControl } from "@skapi/client/daemon";
import { SkapiError } from "@skapi/protocol/errors";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { interruption } from "../interrupt.ts";
import { note } from "../terminal.ts";
import { asNonEmpty } from "../values.ts";
import { sharedFolder } from "./mcp.ts";
import { asPort } from "./relay-options.ts";

const TOKEN_VARIABLE = "SKAPI_A2A_TOKEN";

function givenToken(): string | undefined {
  const token = process.env[TOKEN_VARIABLE] || undefined;
  if (token === undefined || /^[\w.~+/=-]{32,}$/.test(token)) return token;
  const advice = "Make one with: openssl rand -hex 32";
  throw new SkapiError("USAGE", `${TOKEN_VARIABLE} needs 32 or more letters and digits. ${advice}`);
}

export function a2aCommand(cli: Cli): Command {
  return command(
    "a2a <peer>",
    "Offer a peer's skills to an A2A client, on loopback and behind a token.",
    "skapi a2a acme",
    "skapi a2a acme --port 9999 --files . --json",
  )
    .option("--port <port>", "the port (default: any free one)", asPort)
    .option("--files <dir>", "let the client name files in this folder by URL", asNonEmpty)
    .action(async (named: string, flags: { port?: number; files?: string }) => {
      const files = flags.files === undefined ? undefined : sharedFolder(cli.home, flags.files);
      const given = givenToken();
      const { peer } = await cli.ask("discover", { peer: named, cached: true, background: true });
      const { serveA2a } = await import("@skapi/a2a/gateway");
      const stopped = interruption();
      const gateway = await serveA2a({
        control: daemonControl(cli.home),
        wake: () => cli.control(),
        home: cli.home.dir,
        peer: peer.id,
        files,
        port: flags.port,
        token: given,
        log: note,
      });
      const { url, token } = gateway;
      cli.print({ url, token }, () => [
        `The skills of ${peer.name} are an A2A agent at ${url}`,
        `Its clients send: Authorization: Bearer ${given ? `$${TOKEN_VARIABLE}` : token}`,
        "Ctrl-C ends this, and leaves its jobs running.",
      ]);
      if (!stopped.aborted) await once(stopped, "abort");
      await gateway.close();
    });
}
