import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempHome } from "../../test/temp-home.ts";
import { homeAt } from "../home/home.ts";
import { installService } from "./service.ts";

const AWKWARD = '/srv/a b/"c" 100% $HOME\\ <&>\nExecStartPre=x';

function install(dir, platform) {
  const user = tempHome().dir;
  const env = { HOME: user, PATH: "/opt/50%/$bin", SKAPI_MODEL_KEY: "private-key" };
  const unit = installService(homeAt(dir ?? join(user, ".skapi")), env, platform);
  return { ...unit, user, text: readFileSync(unit.path, "utf8") };
}

test("a systemd unit keeps an awkward path as one argument", () => {
  const { text } = install(AWKWARD, "linux");
  expect(text).toContain(
    String.raw`"--home" "/srv/a b/\"c\" 100%% $$HOME\\ <&>\nExecStartPre=x" "serve"`,
  );
  expect(text).toContain('Environment="PATH=/opt/50%%/$bin"');
});

test("a launchd unit keeps an awkward path as one string", () => {
  const { text, path, user } = install(AWKWARD, "darwin");
  expect(text).toContain('<string>/srv/a b/"c" 100% $HOME\\ &#60;&#38;&#62;\nExecStartPre=x</');
  expect(path.startsWith(join(user, "Library/LaunchAgents/skapi-"))).toBe(true);
});

test("each home has its own unit, with no key in it", () => {
  const { path, user, text, enable, notes } = install(undefined, "linux");
  expect(path).toBe(join(user, ".config/systemd/user/skapi.service"));
  expect(enable).toContain("systemctl --user enable --now skapi.service");
  expect(install("/srv/a", "linux").enable).not.toEqual(install("/srv/b", "linux").enable);
  expect(text).not.toContain("private-key");
  expect(notes.join()).toContain("will not see SKAPI_MODEL");
});
