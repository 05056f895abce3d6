import { closeSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { untilSdkHasClosed } from "./database.ts";

test("a database is waited for until this process's last descriptor of it is closed", async () => {
  const dir = mkdtempSync(join(tmpdir(), "skapi-test-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const path = join(dir, "xmtp.db");
  await untilSdkHasClosed(path);

  const descriptors = [openSync(path, "w"), openSync(path, "r")];
  const closed = untilSdkHasClosed(path).then(() => "closed");
  for (const descriptor of descriptors) {
    expect(await Promise.race([closed, sleep(100, "open")])).toBe("open");
    closeSync(descriptor);
  }
  expect(await Promise.race([closed, sleep(4000, "open", { ref: false })])).toBe("closed");
});
