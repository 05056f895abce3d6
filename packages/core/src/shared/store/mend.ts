import { accessSync, constants, copyFileSync, existsSync } from "node:fs";
import { mendDatabase } from "@skapi/host/home/damage";
import { recordsLost } from "@skapi/host/home/database";
import { readOnlyAdvice } from "@skapi/host/home/disk";
import { errnoOf } from "@skapi/host/files";
import type { Home } from "@skapi/host/home/home";
import { damageAdvice, databasesOf, suspectsOf } from "@skapi/host/processes/database-checks";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import { shellWord } from "@skapi/protocol/shell";
import type { Tables } from "./store.ts";

function damagedCopyPath(path: string): string {
  return `${path}.damaged`;
}

/** Any row but the log's may be a block, a price or a charge, so its loss is to halt the home. */
export async function mendStore(path: string): Promise<void> {
  const isUsable = await mendDatabase(path, (lost, rebuilt) => {
    copyFileSync(path, damagedCopyPath(path), constants.COPYFILE_FICLONE);
    if (lost.some((table) => table !== "audit"))
      rebuilt.exec("REPLACE INTO meta VALUES ('lost_rows', '')");
    return true;
  });
  if (!isUsable) throw recordsLost(path);
}

/** True once, after such a loss. */
export function takeLoss(tables: Tables): boolean {
  const row = "FROM meta WHERE key = 'lost_rows'";
  return tables.get(`SELECT 1 ${row}`) !== undefined && tables.run(`DELETE ${row}`).changes > 0;
}

function isReadOnly(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return errnoOf(error) !== "ENOENT";
  }
}

/** Open files stay writable, so nothing else shows it until a job needs a new file, or a restart. */
function readOnlyFaults(home: Home): HealthFault[] {
  const needed = [
    home.dir,
    home.run,
    home.bridge,
    home.snapshots,
    ...databasesOf(home, "core"),
    ...databasesOf(home, "bridge"),
  ];
  const path = needed.find(isReadOnly);
  return path === undefined ? [] : [healthFault("storage_read_only", readOnlyAdvice(home, path))];
}

export function storageFaults(home: Home): HealthFault[] {
  const suspects = [...suspectsOf(home, "core"), ...suspectsOf(home, "bridge")];
  const faults = [
    ...suspects.map((path) => healthFault("storage_damaged", damageAdvice(path))),
    ...readOnlyFaults(home),
  ];
  // It holds what retention and purges would remove, so the owner hears of it until it is gone.
  const copy = damagedCopyPath(home.coreDatabase);
  if (!existsSync(copy)) return faults;
  const message =
    "core.db was damaged, and was rebuilt without the rows that could not be read. daemon.log " +
    `names their tables. Check the disk, and then delete the damaged file: rm ${shellWord(copy)}`;
  return [...faults, healthFault("storage_rebuilt", message)];
}
