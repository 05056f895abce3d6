import { messageOf } from "@skapi/protocol/errors";
import { pruneDatabase } from "./prune.ts";

const [path = "", inboxPath = "", scannedAt, deliveredBy] = process.argv.slice(2);
process.title = "skapi-prune";
try {
  pruneDatabase(path, inboxPath, Number(scannedAt), Number(deliveredBy));
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
