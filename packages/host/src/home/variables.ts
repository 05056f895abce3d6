/**
 * Every variable that the daemon follows, itself or through a library or a program that it runs.
 * A service gets them all. A test finds any that the source reads and that is missing here.
 */
const FOLLOWED = {
  plain: [
    /^SKAPI_(MODEL|MODEL_URL|REVIEWER)$/,
    /^(PATH|TZ|LANG|LC_ALL|XDG_(CACHE|CONFIG|DATA)_HOME|GIT_CONFIG_GLOBAL)$/,
    /^NODE_(OPTIONS|USE_SYSTEM_CA|USE_ENV_PROXY)$/,
    /^no_proxy$/i,
    /^SSL_CERT_DIR$/,
  ],
  /** The service has another working directory. */
  path: [/^(SKAPI_RELAY_DIR|TMPDIR|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/],
  /** These are keys, or addresses that can hold a password. */
  secret: [
    /^(SKAPI_MODEL_KEY|ANTHROPIC_API_KEY)$/,
    /^(https?|all)_proxy$/i,
    /^UV_/,
    /^npm_config_(registry|userconfig|cafile)$/i,
  ],
};

export function kindOfVariable(name: string): keyof typeof FOLLOWED | undefined {
  return (["plain", "path", "secret"] as const).find((kind) =>
    FOLLOWED[kind].some((pattern) => pattern.test(name)),
  );
}

/** Those that settings such as `key_env` name, wherever they stand. Each holds a secret. */
export function variablesNamedIn(settings: object): string[] {
  const entries = settings instanceof Map ? [...settings] : Object.entries(settings);
  return (entries as [string, unknown][]).flatMap(([key, value]) => {
    if (typeof value === "string") return /^[a-z]+_env$/.test(key) ? [value] : [];
    return typeof value === "object" && value !== null ? variablesNamedIn(value) : [];
  });
}
