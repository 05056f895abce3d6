import { existsSync, globSync, lstatSync, readlinkSync } from "node:fs";

/** Programs and libraries. Most systems make all but the first links into it. */
const PROGRAMS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/** What those programs need in order to start. The rest of /etc may hold the owner's secrets. */
const SETTINGS = [
  "/etc/{alternatives,ld.so.cache,fonts,libreoffice,ImageMagick-*,java-*,texmf,ghostscript,R}",
  "/etc/{chromium,chromium.d,papersize}",
  "/var/cache/fontconfig",
  "/var/lib/{ghostscript,libreoffice,texmf}",
  "/var/spool/libreoffice",
  "/opt/libreoffice*",
];

/** Where people keep work and settings of their own, inside `/usr`. */
export const OWNERS_IN_SYSTEM = ["/usr/src", "/usr/local/src", "/usr/local/etc", "/usr/local/var"];

export interface LinuxSystem {
  folders: string[];
  links: { at: string; target: string }[];
}

export function readLinuxSystem(): LinuxSystem {
  const present = PROGRAMS.filter((path) => existsSync(path));
  const links = present.filter((path) => lstatSync(path).isSymbolicLink());
  return {
    folders: [
      ...present.filter((path) => !links.includes(path)),
      ...globSync(SETTINGS).filter((path) => existsSync(path)),
    ],
    links: links.map((at) => ({ at, target: readlinkSync(at) })),
  };
}
