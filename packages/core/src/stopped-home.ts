import { existsSync } from "node:fs";
import { copyTables } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import type { Mark } from "@skapi/protocol/bridge-api";
import type { Halt } from "@skapi/protocol/control/recovery";
import { tablesOf } from "./owner/catalog/offline.ts";
import { openGap, storedHalt } from "./shared/records/gaps.ts";
import { hasForeignMark, newestMark } from "./shared/records/marks.ts";
import { MIGRATIONS } from "./shared/store/migrations.ts";

/** The halt that a home's next start would meet, given its networks' marks. It changes nothing. */
export function comingHalt({ coreDatabase }: Home, marks: Mark[]): Halt | undefined {
  const tables = tablesOf(copyTables(coreDatabase, MIGRATIONS, ["meta", "marks", "gaps"]));
  if (storedHalt(tables) === undefined && hasForeignMark(tables, marks)) {
    const cause = existsSync(coreDatabase) ? "earlier_copy" : "lost_records";
    openGap(tables, cause, newestMark(tables)?.time ?? null);
  }
  return storedHalt(tables);
}
