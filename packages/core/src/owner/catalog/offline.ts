import type { Config } from "@skapi/host/home/config-schema";
import { copyTables, type Database } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { MIGRATIONS } from "../../shared/store/migrations.ts";
import type { Tables } from "../../shared/store/store.ts";
import { Catalog } from "./catalog.ts";
import { NameTies } from "./name-ties.ts";
import { Registry } from "./registry.ts";
import { Sources } from "./sources.ts";

const CATALOG_TABLES = [
  "meta",
  "served",
  "excluded",
  "skill_settings",
  "name_pins",
  "skill_ids",
  "called_versions",
];

export function tablesOf(db: Database): Tables {
  return {
    get: (sql, ...values) => db.prepare(sql).get(values) as never,
    all: (sql, ...values) => db.prepare(sql).all(values) as never,
    run(sql, ...values) {
      const { changes, lastInsertRowid } = db.prepare(sql).run(values);
      return { changes, rowid: Number(lastInsertRowid) };
    },
  };
}

/**
 * The catalog that the home's daemon has, or would have if it started now, for running a skill
 * outside the daemon. It is built by the same code on a copy of the tables, so the home is unchanged.
 */
export async function offlineCatalog(home: Home, config: Config): Promise<Catalog> {
  const copy = copyTables(home.coreDatabase, MIGRATIONS, CATALOG_TABLES);
  const tables = tablesOf(copy);
  const registry = new Registry(tables, new NameTies(tables, config.skills), home.snapshots, {
    isGranted: () => false,
    retire() {},
    moveDenials() {},
  });
  const catalog = new Catalog(home.dir, registry, { log() {}, isReadOnly: true });
  const sources = new Sources(tables, config, registry, (offered) => catalog.update(offered));
  await sources.restore();
  await sources.close();
  await catalog.approved.settled();
  return catalog;
}
