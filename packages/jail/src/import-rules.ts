// Loaded into each interpreter as it starts. Both refuse to import from under the folder in
// SKAPI_NO_IMPORTS, whether it came onto the path by `-m`, `-c`, `-e` or a script's own doing.

export const PYTHON_STARTUP = `import os, site, sys

if os.environ.get("SKAPI_PACKAGES"):
    site.addsitedir(os.environ["SKAPI_PACKAGES"])


def close(folder):
    class Nothing:
        def find_spec(self, name, target=None):
            return None

    def hook(path):
        if (os.path.realpath(path) + "/").startswith(folder + "/"):
            return Nothing()
        raise ImportError(path)

    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()


if os.environ.get("SKAPI_NO_IMPORTS"):
    close(os.environ["SKAPI_NO_IMPORTS"])
`;

export const NODE_STARTUP = `const folder = process.env.SKAPI_NO_IMPORTS;
const closed = require("node:url").pathToFileURL(folder + "/").href;
require("node:module").registerHooks({
  resolve(name, context, next) {
    const found = next(name, context);
    if (!found.url.startsWith(closed) || /^[^?#]*\\.json$/.test(found.url)) return found;
    throw new Error("A script may not import " + name + " from the workspace.");
  },
});
`;
