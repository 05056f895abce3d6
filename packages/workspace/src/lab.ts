// What this package's tests share.

import { execFileSync } from "node:child_process";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Blobs, BlobStore } from "./blobs.ts";
import { type Entry, inOrder, type Manifest } from "./manifest.ts";

export type Files = Record<string, string | Buffer>;

/** A temporary folder. */
export class Lab implements Disposable {
  readonly dir: string = realpathSync(mkdtempSync(join(tmpdir(), "skapi-test-")));
  readonly home: string = join(this.dir, "home");

  folder(name: string, files: Files = {}): string {
    const dir = join(this.dir, name);
    mkdirSync(dir, { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
    return dir;
  }

  async blobs(name = "blobs"): Promise<Blobs> {
    return (await BlobStore.open(join(this.home, name))).lease();
  }

  [Symbol.dispose](): void {
    rmSync(this.dir, { recursive: true, force: true });
  }
}

export function git(cwd: string, ...args: string[]): void {
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  execFileSync("git", [...author, ...args], { cwd, stdio: "pipe" });
}

export async function stored(blobs: Blobs, files: Files): Promise<Manifest> {
  const manifest = new Map<string, Entry>();
  for (const [path, content] of Object.entries(files))
    manifest.set(path, { ...(await blobs.add([Buffer.from(content)])), executable: false });
  return inOrder(manifest);
}

/** Every file with its text, and each link and empty folder. */
export function treeOf(dir: string, prefix = ""): Record<string, string> {
  const names = readdirSync(join(dir, prefix));
  const found = names.map((name) => {
    const [path, full] = [prefix + name, join(dir, prefix, name)];
    const stats = lstatSync(full);
    if (stats.isDirectory()) return treeOf(dir, `${path}/`);
    return { [path]: stats.isFile() ? readFileSync(full, "latin1") : `-> ${readlinkSync(full)}` };
  });
  return Object.assign(names.length === 0 && prefix ? { [prefix]: "" } : {}, ...found) as never;
}
