import { previewChange } from "@skapi/client/previews";
import { previewSentences } from "@skapi/client/words/preview";
import type { Command } from "commander";
import { type Cli, command } from "../cli.ts";
import { confirm } from "../confirm.ts";
import { note, oneLine, warn } from "../terminal.ts";
import { asDay } from "../values.ts";

interface Flags {
  yes?: true;
  backupOf?: string;
}

const TAKE_AWAY =
  "To take access away first, use: skapi trust demote, trust deny, peers block or peers remove";

export function recoverCommand(cli: Cli): Command {
  return command(
    "recover",
    "Let a home serve again that was halted, because it came from a backup, lost core.db or ran " +
      "twice. It shows who has access, and asks you to confirm that.",
    "skapi recover",
  )
    .option("--yes", "do not ask")
    .option("--backup-of <day>", "first halt a home that has not noticed; its backup's day", asDay)
    .action(async ({ yes, backupOf }: Flags) => {
      const control = await cli.control();
      if (backupOf !== undefined) await control("halt", { since: backupOf });
      const { preview, commit } = await previewChange(control, "recover", {});
      note("If you confirm:", ...previewSentences(preview).map((text) => `  ${oneLine(text)}`));
      if (!yes && preview.peers.length > 0) note(TAKE_AWAY);
      if (!yes) await confirm("Go on from here?");
      const done = await commit();
      cli.print(done, () => ["This home serves again. Take a new backup."]);
      warn(done.warnings);
    });
}
