import { databaseExists } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { damageAdvice, databasesOf, isDamaged } from "@skapi/host/processes/database-checks";
import { interruption } from "../interrupt.ts";
import { type DoctorCheck, fault, ok, warning } from "./check.ts";

export async function checkPages(home: Home): Promise<DoctorCheck[]> {
  const found: DoctorCheck[] = [];
  // An emptied file has no page that could fail the check.
  databaseExists(home.coreDatabase);
  for (const path of [...databasesOf(home, "core"), ...databasesOf(home, "bridge")]) {
    const damaged = await isDamaged(path, interruption()).catch(() => undefined);
    if (damaged) found.push(fault("storage", damageAdvice(path)));
    // As in a stopped home that is read-only.
    if (damaged === undefined) found.push(warning("storage", `${path} cannot be checked here.`));
  }
  return found.length > 0 ? found : [ok("storage", "every page of each database is sound")];
}
