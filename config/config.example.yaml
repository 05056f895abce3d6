# Every setting of skapi. Copy this file to config.yaml in the home (~/.skapi, unless --home or
# SKAPI_HOME says otherwise), keep what you change, and restart the daemon.
#
# The values below are the defaults. A setting with no default is commented out with "#~".
# Sizes are in B, KiB, MiB or GiB, and durations in ms, s, m, h, d or w. An unknown key is an error.

# The model behind prompt skills and ctx.llm. SKAPI_MODEL, SKAPI_MODEL_URL and SKAPI_MODEL_KEY
# override name, url and key. A key in this file is never sent to a URL from the environment.
#~ model:
#~   name: llama3.2
#~   provider: openai-compatible # the URL usually tells; docs/reference/models.md lists all
#~   url: http://127.0.0.1:11434/v1 # the API's base URL
#~   key: your-key # or leave it out, and name the variable that holds it:
#~   key_env: MY_MODEL_KEY
#~   max_output_tokens: 4096 # for each answer
#~   context_tokens: 32000 # what the model can read at once; 128000 is assumed
#~   price: # USD for a million tokens, in place of skapi's table; docs/reference/costs.md
#~     input: 3
#~     output: 15
#~     cache_read: 0.3
#~     cache_write: 3.75

# The line that an invite tells its holder to install skapi with.
#~ invites:
#~   install: npm install --global https://example.com/skapi.tgz

limits:
  # One input or output, as JSON. At most 64 MiB.
  payload: 16 MiB
  # One request of an UNTRUSTED peer.
  untrusted_payload: 16 KiB
  # How deeply an input or output may nest. At most 512.
  depth: 64
  # For each peer, by its tier; a live grant brings KNOWN's. Each may be "unlimited".
  requests_per_minute:
    untrusted: 10
    known: 120
    internal: 1200
    privileged: unlimited
    # All UNTRUSTED peers together. A valid invite is exempt.
    all_strangers: 120
  # How often one peer may ask for its card, or "unlimited".
  discoveries_per_minute: 60
  # Calls that run at once, for one peer and in all. Model jobs leave a sixteenth of them to handlers.
  running_per_peer: 64
  running: 128
  # Calls that wait to run. Past this, a caller is told BUSY and tries again.
  queued_per_peer: 1024
  queued: 8192
  # How long a call of yours with no --timeout waits for its owner to take it, without and with --async. At most 24h.
  call_deadline: 5m
  async_deadline: 24h
  # How long such a call, once taken, waits in the foreground for an owner that has gone silent. Its job stays open.
  owner_silence: 10m
  # How long a job here waits for a client that has gone silent while it runs a command.
  caller_silence: 10m
  # How long a peer's call may run here. At most 24h.
  run_time: 2h
  # Answers of the model in one call, and tokens, or "unlimited". At either, it must answer at once.
  steps: 1000
  call_tokens: 50000000
  # What your model may cost for one job, and in a day for what one peer or team has not paid for.
  # Each may be "unlimited". With no known price, a USD is a million tokens. All strangers share a tenth.
  job_cost: 20 USD
  unpaid_cost: 20 USD
  # How many priced jobs one peer may leave unpaid in a day: at a question, or as "not received".
  unpaid_jobs: 100
  # A session ends when it has been idle for this long, or has had this many turns.
  session_idle: 24h
  session_turns: 50
  # Past this number, a peer's oldest sessions end.
  sessions_per_peer: 2000
  # How many results may be held for one peer. Strangers share a tenth of it.
  held_per_peer: 100
  # The stored steps of finished jobs, for all peers together. The oldest give way.
  journals: 512 MiB
  # A result is held if its programs wrote more text than this.
  reviewed_text: 8 MiB
  # The files that are kept for one peer, each way, and for all peers together.
  workspace_cache: 1 GiB
  workspace_caches: 8 GiB
  # One SKILL.md.
  skill_file: 2 MiB
  # For each call of a sandboxed handler. Waiting for a model or a file is not CPU time.
  sandbox_memory: 256 MiB
  sandbox_cpu: 10s
  # Scripts and shell commands that run at once. One skill has at most half of these.
  commands: 8
  # For each of them, with all that it starts. Threads count as processes, and /tmp as memory.
  command_time: 10m
  command_memory: 8 GiB
  command_processes: 1024
  command_output: 4 MiB
  # The whole workspace, while one runs.
  command_disk: 4 GiB
  # For one job of yours with --run: the commands that it may run here, and the output that they send back.
  job_commands: 100
  job_command_output: 1 MiB

# The record of calls, failures and changes of access is never pruned.
retention:
  # Stored inputs and outputs.
  payloads: 7d
  # Entries of `skapi logs`, by age and by number.
  logs: 30d
  log_entries: 200000

# Before a model's work leaves, a model is asked whether it gives the skill away. That is the
# skill's own model, unless you name another here or in SKAPI_REVIEWER. It is sent the skill's text.
# With "reviewer: off", a caller can get the skill reworded, translated or in a cipher.
guard:
  #~ reviewer: # or just a name, for a model on the common one's server
  #~   name: claude-sonnet-4-5
  #~   provider: anthropic # and any other setting that model has

# Calls and model tokens for one day, in UTC. Each may be "unlimited", as it is when left out.
budgets:
  # For each peer, over all skills.
  per_peer:
    #~ calls: 1000
    #~ tokens: 2000000
  # For each skill, over all peers.
  per_skill:
    #~ calls: 5000
    #~ tokens: unlimited

# Settings for one peer, by its local name.
#~ peers:
#~   acme:
#~     budget: { calls: 200, tokens: 500000 } # instead of budgets.per_peer
#~     unpaid_cost: 100 USD # instead of limits.unpaid_cost

# Settings for one skill, by the name that it is served under.
#~ skills:
#~   code-review:
#~     unsandboxed: false # true runs its handler with all your rights
#~     budget: { calls: 500, tokens: 1000000 } # instead of budgets.per_skill
#~     # Its own model. With no url and no provider, it takes what it leaves out from model: above.
#~     model:
#~       name: qwen3:32b
#~       provider: openai-compatible
#~       url: http://127.0.0.1:8080/v1
#~       key: your-key
#~       key_env: OTHER_MODEL_KEY
#~       max_output_tokens: 8192
#~       context_tokens: 64000
#~       price: { input: 0, output: 0, cache_read: 0, cache_write: 0 } # one that costs you nothing
#~     round: 2 # decimals to keep of each number in its output
#~     # Added to this skill's requests to one origin. The handler never sees the value.
#~     headers:
#~       - origin: https://api.example.com
#~         name: Authorization
#~         value_env: EXAMPLE_AUTHORIZATION
#~       - origin: https://rules.example.com
#~         name: X-Api-Key
#~         value: your-key

# How to watch the agent: see docs/reference/health.md.
#~ watch:
#~   command: notify-send "$SKAPI_MESSAGE" # run when something goes wrong or waits for you
#~   metrics_port: 9464 # Prometheus metrics at http://127.0.0.1:9464/metrics

# Your MCP servers. Only the tools that are listed here are served as skills.
# A skill's model gets others with: skapi skill allow <skill> --tools server/tool
#~ mcp_servers:
#~   tickets:
#~     command: node
#~     args: [server.js]
#~     cwd: /srv/tickets
#~     env: { TICKETS_DATABASE: tickets.db }
#~     tools:
#~       search:
#~         min_tier: internal
#~         hidden: false
#~         name: search-tickets # the skill's name, if not the tool's
#~   crm:
#~     url: https://crm.example.com/mcp
#~     token_env: CRM_TOKEN
#~   search:
#~     url: https://search.example.com/mcp
#~     token: your-key
#~     token_header: X-Api-Key # instead of Authorization: Bearer
