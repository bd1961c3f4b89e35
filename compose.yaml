# Settings come from .env; docs/deployment.md has the steps.
x-coterm: &coterm
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    COTERM_HOME: /data
    DATABASE_URL: postgres://coterm:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}@postgres/coterm
    REDIS_URL: redis://redis/0
  volumes: [home:/data]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  migrate:
    <<: *coterm
    command: coterm migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *coterm
    ports: ["127.0.0.1:8000:8000"]  # for the proxy that ends TLS
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 30s

  worker:
    <<: *coterm
    command: celery -A cotermsite worker --concurrency 4

  scheduler:
    <<: *coterm
    command: celery -A cotermsite beat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: coterm
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, coterm]
      interval: 5s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]  # pending work is in PostgreSQL

volumes:
  home:
  postgres:
