# prodsec with Ollama. Put Slack's two tokens in a .env beside this file. Put prodsec.yaml and policy.yaml, from
# prodsec init, in deploy/settings/, and make them readable with chmod 644. Run any other command as in:
#
#   docker compose run --rm prodsec import /etc/prodsec/products.xlsx
name: prodsec

services:
  prodsec:
    build: {context: .., dockerfile: deploy/Dockerfile}
    restart: unless-stopped
    environment:
      SLACK_BOT_TOKEN: ${SLACK_BOT_TOKEN:?put it in deploy/.env}
      SLACK_APP_TOKEN: ${SLACK_APP_TOKEN:?put it in deploy/.env}
      OLLAMA_HOST: ollama:11434
      OLLAMA_MODEL: ${OLLAMA_MODEL:-qwen3.5:9b}
      PRODSEC_CONFIG: /etc/prodsec/prodsec.yaml
      PRODSEC_POLICY: /etc/prodsec/policy.yaml
      PRODSEC_HTTP: 0.0.0.0:8080
    ports: ["127.0.0.1:8080:8080"]
    volumes:
      - data:/data
      - ./settings:/etc/prodsec:ro
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    depends_on: [ollama]

  # It has no published port. Get the model with: docker compose exec ollama ollama pull qwen3.5:9b
  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment: {OLLAMA_NO_CLOUD: "1"}
    volumes: ["models:/root/.ollama"]

volumes:
  data:
  models:
