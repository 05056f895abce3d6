/** Whether `path` is `folder` or lies in it, by whole segments. Both are absolute and resolved. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}
