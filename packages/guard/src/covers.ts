/** Whether `name` is the file at `path` in a skill's folder, or lies under it. */
export function coversName(path: string, name: string): boolean {
  return `${name}/`.startsWith(`${path.replace(/^\.\//, "").replace(/\/$/, "")}/`);
}
