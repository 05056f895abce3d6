/** They say where a toolchain is, or which version a version manager picks. None holds a secret. */
const NAMES =
  /^(?:PATH|HOME|VIRTUAL_ENV|(?:PYENV|ASDF|MISE|VOLTA|RUSTUP|CARGO|JAVA)_(?:\w+_)?(?:ROOT|HOME|DIR|VERSION|TOOLCHAIN)|GO(?:ROOT|PATH|MODCACHE|TOOLCHAIN))$/;

/** A caller's commands find their programs as its own shell would, and not as the daemon would. */
export function toolchainVariables(
  env: Readonly<Record<string, string | undefined>>,
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value && NAMES.test(name) ? [[name, value]] : [],
    ),
  );
}
