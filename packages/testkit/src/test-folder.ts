import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stringify } from "yaml";

export interface SkillFolder {
  /** The `skapi:` block. */
  skapi?: Record<string, unknown>;
  /** Other front matter, over a name and a description. */
  front?: Record<string, unknown>;
  body?: string;
  /** The source of `handler.ts`. */
  handler?: string;
  files?: Record<string, string>;
}

/** A temporary folder for files and skills. Close it with `await using`, or in `afterAll`. */
export class TestFolder implements AsyncDisposable {
  readonly dir: string = realpathSync(mkdtempSync(join(tmpdir(), "skapi-test-")));

  /** Writes a file under the folder, and gives its path. */
  file(relative: string, content: string | Uint8Array): string {
    const path = join(this.dir, relative);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  /** Writes, or rewrites, the folder `skills/<name>`, and gives its path. */
  skill(name: string, { skapi, front, body = "", handler, files }: SkillFolder = {}): string {
    const matter = stringify({ name, description: `The ${name} skill.`, ...front, skapi });
    const all = { ...files, "handler.ts": handler, "SKILL.md": `---\n${matter}---\n${body}\n` };
    for (const [file, text] of Object.entries(all)) {
      if (text !== undefined) this.file(join("skills", name, file), text);
    }
    return join(this.dir, "skills", name);
  }

  close(): Promise<void> {
    return rm(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
