import { constants, copyFileSync, existsSync } from "node:fs";
import { mendDatabase } from "@skapi/host/home/damage";
import type { Home } from "@skapi/host/home/home";
import { damageAdvice, suspectsOf } from "@skapi/host/processes/database-checks";
import { type HealthFault, healthFault } from "@skapi/protocol/control/faults";
import { SkapiError } from "@skapi/protocol/errors";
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
  if (isUsable) return;
  throw new SkapiError(
    "STORAGE",
    `${path} is damaged beyond repair, and was left as it is. Stop skapi, and put a backup in ` +
      "its place, or move it away to go on with no peers. Then run: skapi serve --detach && skapi recover",
  );
}

/** True once, after such a loss. */
export function takeLoss(tables: Tables): boolean {
  const row = "FROM meta WHERE key = 'lost_rows'";
  return tables.get(`SELECT 1 ${row}`) !== undefined && tables.run(`DELETE ${row}`).changes > 0;
}

export function storageFaults(home: Home): HealthFault[] {
  const suspects = [...suspectsOf(home, "core"), ...suspectsOf(home, "bridge")];
  const faults = suspects.map((path) => healthFault("storage_damaged", damageAdvice(path)));
  // It holds what retention and purges would remove, so the owner hears of it until it is gone.
  const copy = damagedCopyPath(home.coreDatabase);
  if (!existsSync(copy)) return faults;
  const message =
    "core.db was damaged, and was rebuilt without the rows that could not be read. daemon.log " +
    `names their tables. Check the disk, and then delete the damaged file: rm ${shellWord(copy)}`;
  return [...faults, healthFault("storage_rebuilt", message)];
}
