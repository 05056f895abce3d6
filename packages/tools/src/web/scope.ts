import querystring from "node:querystring";

/** The URL parser resolves `..` and `%2e%2e`. A server may go on to read these as `..` too. */
export function hidesTraversal(url: URL): boolean {
  let path = url.pathname;
  for (let round = 0; round < 4; round += 1) {
    if (/[\\/]\.\.(?:[\\/;?#\s\0]|$)/.test(path.normalize("NFKC"))) return true;
    const decoded = querystring.unescape(path);
    if (decoded === path) return false;
    path = decoded;
  }
  return true;
}

export function coversUrl(prefix: string, url: URL): boolean {
  const { origin, pathname } = new URL(prefix);
  const folder = pathname.endsWith("/") ? pathname : `${pathname}/`;
  return url.origin === origin && (url.pathname === pathname || url.pathname.startsWith(folder));
}
