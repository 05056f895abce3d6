import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { asDuration } from "../values.ts";

export function pingCommand(cli: Cli): Command {
  return command("ping <peer>", "Time a round trip to a peer.", "skapi ping acme")
    .option("--timeout <duration>", "how long to wait for the answer", asDuration)
    .action(async (peer: string, flags: { timeout?: number }) => {
      const answer = await cli.ask("ping", { peer, timeoutMs: flags.timeout });
      cli.print(answer, () => [`${answer.peer.name} answered in ${answer.ms.toFixed(1)} ms.`]);
    });
}
