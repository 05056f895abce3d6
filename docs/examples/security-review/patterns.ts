/** Its severity, texts of which a line must hold one, the pattern, and what the caller is told. */
export type Weakness = ["high" | "medium", string[], RegExp, string];

/** Wrong in any file. */
export const CREDENTIALS: Weakness[] = [
  [
    "high",
    ["PRIVATE KEY"],
    /^\s*-----BEGIN [A-Z ]*PRIVATE KEY-----\s*$|PRIVATE KEY-----\\n[\w+/]{20}/,
    "A private key is committed. Replace the key.",
  ],
  [
    "high",
    ["AKIA", "ghp_", "github_pat_", "xoxb-", "sk_live_"],
    /\b(AKIA(?!\w*EXAMPLE)[A-Z\d]{16}|ghp_\w{36}|github_pat_\w{40}|xoxb-\d{8}|sk_live_\w{20})/,
    "An access token is committed. Revoke it.",
  ],
];

/** Wrong in code that ships; tests and prose show these on purpose. */
export const FLAWS: Weakness[] = [
  [
    "high",
    ["assword", "ASSWORD", "ecret", "ECRET", "api_key", "apiKey", "API_KEY"],
    /(password|secret|api_?key)["']? ?[:=] ?["'](?!.*(example|change|your|xxx))(?=[^"']*\d)[^"'\s${<]{8,}["']/i,
    "A credential is written in the code. Load it at run time.",
  ],
  [
    "high",
    ["SELECT ", "INSERT INTO", "UPDATE ", "DELETE FROM"],
    /(?<!\w`)\b(SELECT .* FROM|INSERT INTO|UPDATE .* SET|DELETE FROM) .*([=<>]|LIKE|VALUES) ?\(?'?%?(\$?\{[a-z]|["'] ?\+ ?\w|%s'?" ?% )/,
    "SQL is built from a value. Pass it as a parameter.",
  ],
  [
    "high",
    ["exec(", "execSync(", "os.system(", "os.popen("],
    /((^|[^.\w]|child_process\.)exec(Sync)?|os\.(system|popen))\((`[^`]*\$\{|f["'].*\{|["'][^"']*["'] ?[+%])/,
    "A shell command is built from a value. Pass a list of arguments.",
  ],
  [
    "medium",
    ["shell=True"],
    /^(?!.*\(["'][^"']*["'],)(?!.*\bdef )[^"'#]*\(.*\bshell=True/,
    "A shell will interpret this value. Pass a list of arguments.",
  ],
  [
    "high",
    ["eval(", "new Function("],
    /^[^"'`/]*((^|[^.\w"'`/])(?<!def |function )eval|new Function)\([a-zA-Z`]/,
    "Text is run as code. Parse it instead.",
  ],
  [
    "high",
    ["rejectUnauthorized", "verify=False", "InsecureSkipVerify"],
    /(^|[\s{,(])(rejectUnauthorized: ?false|verify=False|InsecureSkipVerify: +true)/,
    "Certificates are not checked, so anyone on the path can listen.",
  ],
  [
    "high",
    ["req.", "request."],
    /\b(readFile|readFileSync|createReadStream|sendFile|send_file|open)\((?!.*(basename|root:)).*\breq(uest)?\.(query|params|body|args)\b/,
    "The request chooses a file path. Confine it to one folder.",
  ],
  [
    "medium",
    ["pickle.load", "yaml.unsafe_load", "unserialize("],
    /^[^"'`]*\b(pickle\.loads?|yaml\.unsafe_load|unserialize)\(/,
    "Loading this format can run code. Use JSON for outside data.",
  ],
  [
    "medium",
    ["innerHTML"],
    /\.innerHTML \+?= (?!.*(sanitize|escape))([a-zA-Z]|`.*\$\{|["'].*["'] ?\+)/,
    "A value becomes HTML. Set textContent instead.",
  ],
  [
    "medium",
    ["Math.random(", "random.rand", "random.choice"],
    /(token|secret|nonce|password|session|salt)\w* ?[:=].*\b(Math\.random|random\.(rand|choice)\w*)\(/i,
    "This secret is guessable. Use a cryptographic generator.",
  ],
  [
    "medium",
    ["md5", "sha1"],
    /\b(md5|sha1)["'(].*passw|passw\w* ?[:=].*\b(md5|sha1)["'(]/i,
    "A fast hash does not protect passwords. Use scrypt or Argon2.",
  ],
  [
    "medium",
    ["curl ", "wget "],
    /\b(curl|wget) .*http:\/\/.*\| ?(sudo )?(ba)?sh\b/,
    "A script is fetched without TLS and run.",
  ],
];
