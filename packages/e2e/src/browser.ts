import { type Browser, chromium } from "playwright-core";

/** Chromium's own traffic is off, and no name resolves, so it reaches nothing but loopback. */
const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-quic",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--no-first-run",
  "--no-proxy-server",
];

export function launchBrowser(executablePath: string): Promise<Browser> {
  return chromium.launch({ executablePath, args: OFFLINE });
}
