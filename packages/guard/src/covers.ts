/** Whether `name` is the file at `path` in a skill's folder, or lies under it. */
export function coversName(path: string, name: string): boolean {
  const folder = `${path.replace(/^\.\//, "").replace(/\/$/, "")}/`;
  // A plugin's file such as `../../a.md` does not lie under `..`.
  return `${name}/`.startsWith(folder) && !name.startsWith("../", folder.length);
}
