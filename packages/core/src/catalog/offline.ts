import type { Config } from "@skapi/host/home/config-schema";
import { copyTables } from "@skapi/host/home/database";
import type { Home } from "@skapi/host/home/home";
import { MIGRATIONS } from "../store/migrations.ts";
import type { Tables } from "../store/store.ts";
import { Catalog } from "./catalog.ts";
import { Registry } from "./registry.ts";
import { Sources } from "./sources.ts";

const CATALOG_TABLES = [
  "meta",
  "served",
  "excluded",
  "skill_settings",
  "name_pins",
  "called_versions",
];

/**
 * The catalog that the home's daemon has, or would have if it started now, for running a skill
 * outside the daemon. It is built by the same code on a copy of the tables, so the home is unchanged.
 */
export async function offlineCatalog(home: Home, config: Config): Promise<Catalog> {
  const copy = copyTables(home.coreDatabase, MIGRATIONS, CATALOG_TABLES);
  const tables: Tables = {
    get: (sql, ...values) => copy.prepare(sql).get(values) as never,
    all: (sql, ...values) => copy.prepare(sql).all(values) as never,
    run(sql, ...values) {
      const { changes, lastInsertRowid } = copy.prepare(sql).run(values);
      return { changes, rowid: Number(lastInsertRowid) };
    },
  };
  const registry = new Registry(tables, config.skills, {
    isGranted: () => false,
    renameSkill() {},
  });
  const catalog = new Catalog(home.dir, registry, () => {});
  const sources = new Sources(tables, config, registry, (offered) => catalog.update(offered));
  await sources.restore();
  await sources.close();
  return catalog;
}
