#!/usr/bin/env node
// The installed command, and what bin/skapi runs. An old Node must be able to parse all of it.
"use strict";

if (process.platform === "win32") {
  console.error(
    "skapi does not run on Windows itself. Install WSL2 with: wsl --install\n" +
      "Then install Node and skapi inside it.",
  );
  process.exit(1);
}

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 24 || (major === 24 && minor < 11)) {
  console.error(`skapi needs Node 24.11 or later, and this is ${process.version}. Upgrade Node.`);
  process.exit(1);
}

const path = require("node:path");
const root = path.join(__dirname, "..");
const source = path.join(root, "packages/cli/src/main.ts");
const checkout = require("node:fs").existsSync(source);

// Compiling is most of a command's time. The daemon's processes inherit the setting.
if (!process.env.NODE_COMPILE_CACHE) {
  const caches = checkout
    ? path.join(root, "node_modules/.cache")
    : process.env.XDG_CACHE_HOME || path.join(require("node:os").homedir(), ".cache");
  process.env.NODE_COMPILE_CACHE = path.join(caches, "skapi");
  require("node:module").enableCompileCache();
}

void import(
  require("node:url").pathToFileURL(checkout ? source : path.join(root, "dist/cli.js")).href
);
