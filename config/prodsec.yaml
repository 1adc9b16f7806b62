# Settings for prodsec. Every key is optional. A .env file overrides this file, and the
# environment overrides both. Slack's tokens go there, never here.

# Slack user ids, user group ids or e-mail addresses. With neither list, the
# workspace's owners and admins are the admins.
# roles:
#   admins: [U012AB3CD]
#   reviewers: [S0614TZR7, reviewer@example.com]

# The zone of every schedule that names none.
# timezone: UTC

# Channels that get the blocker digest of the whole portfolio. Invite the bot to each.
# For only the products that have a label, add one to the entry, as in label: "Tier=1".
# digests:
#   - {channel: C024BE91L, schedule: "0 9 * * 1-5", timezone: Europe/Berlin}

# When each product's own channel gets its share of the digest.
# team_digest: {schedule: "0 9 * * 1-5"}

# Channels that get the report on each week, month, quarter or year, on the morning after it ends.
# reports:
#   - {channel: C024BE91L, period: quarter, label: Tier=1}

# Channels whose guests may read the bot's cards and digests. In any other channel that has
# a guest, answers go to the asker alone and no digest is posted.
# allow_guests_in: [C024BE91L]

# How long changes must have stopped before people are told of them, in one message.
# notifications: {gather_for: 1m}

# Advisories are fetched from their public addresses when an SBOM first needs them, and then daily. schedule sets the
# time, or is off. from is a folder or a mirror that has every feed; osv, kev and epss are the addresses of one each.
# advisories: {schedule: "0 6 * * *", from: /srv/advisories, ecosystems: [Go, Maven, npm, PyPI]}

# The model for open-ended questions; none turns it off.
# ollama: {host: "127.0.0.1:11434", model: "qwen3.5:9b", timeout: 2m, keep_alive: 24h}

# Other MCP servers whose tools the model may use. Only the listed tools and variables are passed on.
# mcp_servers:
#   tracker: {command: [tracker-mcp, --stdio], env: [TRACKER_TOKEN], read_tools: [search_tickets], write_tools: [create_ticket]}

# Where serve listens for HTTP: MCP, the API, health and metrics. A bare port is for this machine alone.
# http: 8080

# database: prodsec.db
# policy: policy.yaml

# Lets a team of one approve its own work. A sign-off then says so.
# allow_self_approval: false
