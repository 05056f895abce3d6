import { expect, test } from "vitest";
import { cautionOfPath } from "./ordinary.ts";

const words = (text) => text.trim().split(/\s+/);

test("source, documents and test data are ordinary", () => {
  const everyday = words(`
    list.js src/hooks/useCart.ts src/user.controller.ts src/a.test.tsx src/config.ts src/profile.ts
    app/models/user.rb cmd/run/main.go src/bin/tool.rs lib/x.c include/x.h src/main/java/App.java
    pkg/__init__.py tests/test_a.py web/site.css web/index.html db/001.sql README.md README LICENSE
    CHANGELOG.md RELEASE_NOTES.md docs/SCALING.md docs/guide.rst notes.txt data/rows.csv
    pkg/crc.go src/utils/setup.ts src/commands/build.rs src/app/app.config.ts src/requirements/model.py
    shop/tasks.py a.ipynb tests/fixtures/a.json locales/de.json app/src/main/res/layout/main.xml`);
  expect(everyday.filter((path) => cautionOfPath(path))).toEqual([]);
});

test("settings are not, whether or not skapi has heard of their tool", () => {
  const settings = words(`
    pyproject.toml binding.gyp .cargo/config.toml eslint.config.js opencode.json action.yml Makefile
    package.json tests/fixtures/package.json setup.py setup.cfg tox.ini conftest.py noxfile.py build.rs
    Cargo.toml go.mod pom.xml build.gradle.kts buildSrc/a/B.kt Gemfile a.gemspec Package.swift mix.exs
    CMakeLists.txt requirements-dev.txt requirements/base.txt Dockerfile compose.yaml main.tf a.csproj
    vite.config.mts karma.conf.js webpack.prod.js Gruntfile.js gatsby-node.js docs/conf.py run.sh a.ps1
    node_modules/a/index.js sitecustomize.py a.pth .bash_aliases src/.eslintrc.js .github/x/README.md
    CLAUDE.md claude.md docs/AGENTS.md a/SKILL.md x.instructions.md NEWAGENT.md unheard-of.cfg pre-commit
    fixtures/pyproject.toml locales/compose.yaml Project.swift tasks.py gulpfile.js/index.js /etc/motd.txt`);
  expect(settings.filter((path) => !cautionOfPath(path))).toEqual([]);
});

test("a folder for data counts only inside the workspace", () => {
  expect(cautionOfPath("/srv/fixtures/shop/tool.json", "tool.json")).toBeDefined();
});
