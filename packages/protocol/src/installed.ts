/** In a folder that `skapi install` wrote. Its skill only calls a peer's, so it is never served. */
export const INSTALL_RECORD = ".skapi-installed.json";
