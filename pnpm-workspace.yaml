packages:
  - packages/*

# One version of each library. The published package repeats the runtime ones in its own manifest.
catalog:
  "@a2a-js/sdk": 1.3.0
  "@ai-sdk/anthropic": 4.0.119
  "@ai-sdk/cerebras": 3.0.81
  "@ai-sdk/google": 4.0.137
  "@ai-sdk/groq": 4.0.89
  "@ai-sdk/openai": 4.0.133
  "@ai-sdk/openai-compatible": 3.0.103
  "@anthropic-ai/sandbox-runtime": 0.0.84
  "@deepseek-ai/node-addon-system": 0.1.2
  "@e965/xlsx": 0.20.3
  "@embedpdf/pdfium": 2.15.1
  "@exodus/bytes": 1.16.0
  "@grpc/grpc-js": 1.14.7
  "@mdream/js": 1.7.2
  "@microsoft/sarif-multitool-ts": 5.7.0
  "@modelcontextprotocol/client": 2.6.0
  "@modelcontextprotocol/server": 2.6.0
  "@noble/curves": 2.4.0
  "@openrouter/ai-sdk-provider": 3.1.0
  "@pydantic/genai-prices": 0.1.13
  "@secretlint/secretlint-rule-preset-recommend": 13.1.0
  "@secretlint/types": 13.1.0
  "@silvia-odwyer/photon-node": 0.3.4
  "@types/ws": 8.18.2
  "@types/yauzl": 3.4.0
  "@vscode/ripgrep": 1.18.0
  "@xmtp/node-sdk": 6.1.0-nightly.20260726.b649d1a
  ai: 7.1.5
  ajv: 8.20.0
  ajv-formats: 3.0.1
  better-sqlite3: 13.2.0
  canonicalize: 5.1.0
  commander: 15.1.0
  csv-stringify: 6.9.0
  diff: 10.0.1
  entities: 9.0.0
  esbuild: 0.28.2
  eventsource: 5.1.7
  fastify: 5.12.10
  fflate: 0.8.4
  iconv-lite: 1.1.0
  ignore: 7.0.18
  image-dimensions: 2.6.0
  ipaddr.js: 2.5.0
  js-tokens: 10.0.3
  mdast-util-from-markdown: 2.1.0
  mdast-util-gfm: 3.1.0
  micro-eth-signer: 0.20.1
  micromark-extension-gfm: 3.0.0
  open: 11.0.4
  p-limit: 7.3.3
  playwright-core: 1.66.1
  preact: 11.3.0
  prom-client: 15.1.3
  protobufjs: 8.8.1
  quickjs-wasi: 3.7.1
  saxes: 6.0.0
  shell-quote: 1.12.0
  smol-toml: 1.9.1
  string-width: 9.0.0
  undici: 8.14.1
  unhomoglyph: 1.0.6
  ws: 8.23.4
  yaml: 2.9.1
  yauzl: 3.4.0
  zod: 4.6.7

overrides:
  # It would bring a second, older copy of the native bindings (214 MB), for types alone.
  "@xmtp/content-type-primitives>@xmtp/node-bindings": "-"

allowBuilds:
  "@modelcontextprotocol/inspector": false
  esbuild: false
  prom-client: 15.1.3
  protobufjs: false

updateNotifier: false

# These ship instructions for coding agents, which this project does not use.
permissions:
  "@modelcontextprotocol/inspector": { skills: false }
  "@microsoft/sarif-multitool-ts": { skills: false }
  ai: { skills: false }
  tsdown: { skills: false }
