import type { KnipConfig } from "knip";
import { BUNDLED_LIBRARIES, readManifest } from "./scripts/manifest.ts";

export default {
  // Every file of a package can be imported, so unused exports show only when entries count too.
  includeEntryExports: true,
  ignoreExportsUsedInFile: true,
  // Only scripts/test names it.
  ignoreDependencies: ["oxfmt"],
  // Tests use them to make writes fail, fill a disk, and stand in for machines and sandboxes.
  ignoreBinaries: ["bwrap", "ip", "mount", "nsenter", "prlimit", "promtool", "umount", "unshare"],
  workspaces: {
    ".": {
      entry: ["scripts/*.ts", "docs/examples/**/handler.ts"],
      includeEntryExports: false,
      ignore: ["docs/library/**", "docs/examples/shop/**"],
      // These repeat the packages' own, and a test compares them.
      ignoreDependencies: [
        ...Object.keys(readManifest(".").dependencies ?? {}),
        ...BUNDLED_LIBRARIES,
      ],
    },
    "packages/console": { entry: ["build.ts", "src/main.tsx"] },
    // A jailed script loads it.
    "packages/jail": { entry: ["hooks/node.cjs"] },
    "packages/sdk": { includeEntryExports: false },
    "packages/e2e": {
      entry: ["bench/*.ts"],
      // Run as programs.
      ignoreDependencies: [
        "@modelcontextprotocol/inspector",
        "@modelcontextprotocol/server-everything",
      ],
    },
  },
} satisfies KnipConfig;
