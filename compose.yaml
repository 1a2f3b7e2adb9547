# Untested: no container engine was at hand. docs/deployment.md describes the settings.
#
#   POSTGRES_PASSWORD=letters-and-digits docker compose up --scale worker=2

x-gainsay: &gainsay
  build: .
  init: true
  restart: unless-stopped
  volumes: [data:/data]
  environment:
    DATABASE_URL: postgresql://gainsay:${POSTGRES_PASSWORD:?Choose a password for the database}@postgres/gainsay
    REDIS_URL: redis://redis
    GAINSAY_URL: ${GAINSAY_URL:-}
    GAINSAY_LLM_URL: ${GAINSAY_LLM_URL:-}
    GAINSAY_LLM_MODEL: ${GAINSAY_LLM_MODEL:-}
    GAINSAY_LLM_KEY: ${GAINSAY_LLM_KEY:-}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  web:
    <<: *gainsay
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]

  worker:
    <<: *gainsay
    command: [worker]

  postgres:
    image: postgres:17
    restart: unless-stopped
    volumes: [database:/var/lib/postgresql/data]
    environment:
      POSTGRES_USER: gainsay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, gainsay]
      interval: 2s
      retries: 30

  # Jobs are rows in the database, so Redis keeps nothing.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  data:
  database:
