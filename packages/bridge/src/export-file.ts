import { createReadStream, existsSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { storageError, storing } from "@skapi/host/home/database";
import { errnoOf } from "@skapi/host/files";
import { messageOf, SkapiError } from "@skapi/protocol/errors";
import { isNetwork, parseKey } from "@skapi/protocol/network";
import { parseJson } from "@skapi/protocol/json";
import { MIB } from "@skapi/protocol/units";
import Sqlite from "better-sqlite3";
import { z } from "zod";
import { Account } from "./identity-file.ts";
import { withDatabase } from "./paths.ts";

// An export is a SQLite file: one manifest, and the bytes of the core's database in pieces, so that
// neither writing nor reading it needs memory for the whole.

const FORMAT = 1;
/** "skap" */
const APPLICATION_ID = 0x73_6b_61_70;

const ExportHeader = z.object({
  account: Account,
  agent: z.object({ name: z.string(), network: z.string().refine(isNetwork) }),
  networks: z
    .array(
      z.object({
        network: z.string().refine(isNetwork),
        keys: z.array(z.string().refine(parseKey)),
      }),
    )
    .min(1)
    .optional(),
  config: z.string().nullable(),
});
export type ExportHeader = z.infer<typeof ExportHeader>;

function createExclusively(file: string): void {
  try {
    writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  } catch (error) {
    if (errnoOf(error) === "EEXIST") {
      throw new SkapiError("CONFLICT", `${file} already exists. Give the name of a new file.`);
    }
    const cause = errnoOf(error) === "ENOENT" ? "there is no such folder" : messageOf(error);
    throw new SkapiError("BAD_FILE", `Cannot write ${file}: ${cause}.`);
  }
}

/** One file with all that is committed, also what a crash left in the write-ahead log. */
function snapshot(database: string, copy: string): void {
  storing(database, () => {
    writeFileSync(copy, "", { mode: 0o600 });
    withDatabase(database, (db) => db.prepare("VACUUM INTO ?").run(copy));
  });
}

/** Leaves a whole file or none. */
export async function writeExport(
  file: string,
  manifest: ExportHeader,
  coreDatabase: string,
): Promise<void> {
  createExclusively(file);
  const copy = `${coreDatabase}.export`;
  const db = new Sqlite(file);
  try {
    db.exec(`BEGIN; PRAGMA application_id = ${APPLICATION_ID}; PRAGMA user_version = ${FORMAT};
      CREATE TABLE manifest (json TEXT NOT NULL);
      CREATE TABLE core (piece INTEGER PRIMARY KEY, data BLOB NOT NULL);`);
    db.prepare("INSERT INTO manifest VALUES (?)").run(JSON.stringify(manifest));
    if (existsSync(coreDatabase)) {
      snapshot(coreDatabase, copy);
      const insert = db.prepare("INSERT INTO core (data) VALUES (?)");
      for await (const piece of createReadStream(copy, { highWaterMark: 4 * MIB }))
        insert.run(piece);
    }
    db.exec("COMMIT").close();
  } catch (error) {
    db.close();
    rmSync(file);
    throw storageError(file, error);
  } finally {
    rmSync(copy, { force: true });
  }
}

function notAnExport(file: string, cause: string): SkapiError {
  return new SkapiError("BAD_FILE", `${file} ${cause}. One is made with: skapi identity export`);
}

/** Throws unless the file is a whole export that this release can read. */
export function readManifest(file: string): ExportHeader {
  if (!existsSync(file))
    throw new SkapiError("BAD_FILE", `Cannot read ${file}: there is no such file.`);
  let db: Sqlite.Database | undefined;
  try {
    db = new Sqlite(file, { readonly: true });
    const pragma = (name: string): unknown => db?.pragma(name, { simple: true });
    if (pragma("application_id") !== APPLICATION_ID)
      throw notAnExport(file, "is not an exported agent");
    if (pragma("user_version") !== FORMAT) {
      throw new SkapiError("BAD_FILE", `${file} is from a newer skapi. Upgrade skapi.`);
    }
    if (pragma("quick_check") !== "ok") throw new Error("damaged");
    return ExportHeader.parse(
      parseJson(db.prepare("SELECT json FROM manifest").pluck().get() as string),
    );
  } catch (error) {
    if (error instanceof SkapiError) throw error;
    if (/^SQLITE_(NOTADB|CANTOPEN|IOERR)/.test(errnoOf(error) ?? "")) {
      throw notAnExport(file, "is not an exported agent, or cannot be read");
    }
    throw new SkapiError("BAD_FILE", `${file} is cut off or damaged. Copy it again.`);
  } finally {
    db?.close();
  }
}

export async function extractCoreDatabase(file: string, to: string): Promise<void> {
  const db = new Sqlite(file, { readonly: true });
  try {
    const pieces = db.prepare<[], Buffer>("SELECT data FROM core ORDER BY piece").pluck();
    await writeFile(to, pieces.iterate(), { mode: 0o600, flush: true });
  } catch (error) {
    rmSync(to, { force: true });
    throw storageError(to, error);
  } finally {
    db.close();
  }
}
