// The rules for a path inside a workspace. Both sides hold the other's paths to them.

const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 255;
const MAX_FOLDERS = 50_000;

/** Also as Windows and macOS would read it: `.git.`, `.git::$DATA` and `GIT~1` all open `.git`. */
const GIT_FOLDER = /(?:^|\/)(?:\.git|git~1)[. ]*(?:[:/]|$)/;
const ASCII = /^[ -~]*$/;

/** The same for two paths that some file system takes for one. */
export function foldPath(path: string): string {
  if (ASCII.test(path)) return path.toLowerCase();
  const visible = path.replaceAll(/\p{Default_Ignorable_Code_Point}/gu, "");
  return visible.normalize("NFD").toLowerCase().toUpperCase().toLowerCase().normalize("NFD");
}

/** Why a path cannot name a file of a workspace, or undefined if it can. It reads no disk. */
export function pathProblem(path: string): string | undefined {
  const bytes = Buffer.byteLength(path);
  if (bytes > MAX_PATH_BYTES) return `it is longer than ${MAX_PATH_BYTES} bytes`;
  if (!path.isWellFormed() || /[\p{Cc}\\]/u.test(path))
    return "it has a control character or a backslash";
  if (path.startsWith("/")) return "it is not relative";
  const folded = foldPath(path);
  if (/(?:^|\/)\.\.(?:\/|$)/.test(folded)) return "it leads out of the folder";
  if (/(?:^|\/)\.?(?:\/|$)/.test(folded)) return "it has an empty name";
  if (GIT_FOLDER.test(folded)) return "it enters .git";
  const tooLong = (name: string): boolean => Buffer.byteLength(name) > MAX_NAME_BYTES;
  if (bytes > MAX_NAME_BYTES && path.split("/").some(tooLong))
    return `it has a name longer than ${MAX_NAME_BYTES} bytes`;
  return undefined;
}

/** The folder that holds a path, which at the top is "". */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** The folders above a path, innermost first. */
export function* foldersOf(path: string): Generator<string> {
  for (let folder = parentOf(path); folder !== ""; folder = parentOf(folder)) yield folder;
}

/** Paths that can all exist together, on any file system. */
export class PathSet {
  /** Each by its folded form. */
  readonly #files = new Map<string, string>();
  readonly #folders = new Map<string, string>();

  /** Adds a file's path, or says why it cannot join the others. */
  add(path: string): string | undefined {
    const problem = pathProblem(path);
    if (problem !== undefined) return problem;
    const folded = foldPath(path);
    const twin = this.#files.get(folded) ?? this.#folders.get(folded);
    if (twin !== undefined) return `it collides with ${twin}`;

    const fresh: [string, string][] = [];
    for (const folder of foldersOf(path)) {
      const key = foldPath(folder);
      if (this.#folders.get(key) === folder) break;
      const other = this.#files.get(key) ?? this.#folders.get(key);
      if (other !== undefined) return `it collides with ${other}`;
      fresh.push([key, folder]);
    }
    if (this.#folders.size + fresh.length > MAX_FOLDERS)
      return `it makes more than ${MAX_FOLDERS} folders`;
    for (const [key, folder] of fresh) this.#folders.set(key, folder);
    this.#files.set(folded, path);
    return undefined;
  }
}
