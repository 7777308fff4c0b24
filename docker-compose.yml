# See docs/operators.md. The sandbox needs no privilege, so no container gets one.

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-grader: &grader
  <<: *confined
  build: .
  init: true
  read_only: true
  tmpfs: [/tmp]
  networks: [inner]
  volumes: [&socket "socket:/var/run/postgresql"]
  environment: &settings
    GRADER_DATABASE_URL: postgresql://grader@/grader?host=/var/run/postgresql
    GRADER_BROKER_URL: redis://redis:6379/0
    GRADER_CACHE_DIR: /tmp/suites
    GRADER_PUBLIC_URL: ${GRADER_PUBLIC_URL:-http://localhost:${GRADER_PORT:-8000}}

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 12

services:
  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    restart: unless-stopped
    # It has no network, and so no password to keep: only who mounts its socket can reach it.
    network_mode: none
    environment:
      POSTGRES_USER: grader
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes: ["database:/var/lib/postgresql/data", *socket]
    healthcheck:
      <<: *health
      # Over its own loopback, because during its first set-up it answers on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=grader]

  redis:
    <<: *confined
    image: redis:7
    user: redis
    restart: unless-stopped
    networks: [inner]
    volumes: ["broker:/data"]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, ping]

  migrate:
    <<: *grader
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *grader
    command: [worker]
    networks: [inner, outer] # it sends scores to course platforms
    restart: unless-stopped
    stop_grace_period: 2m
    depends_on:
      migrate: {condition: service_completed_successfully}
      redis: {condition: service_healthy}
    healthcheck:
      test: [CMD, grader, doctor]
      interval: 1m
      timeout: 30s
      retries: 3

  web:
    <<: *grader
    command: [serve, --host, 0.0.0.0]
    restart: unless-stopped
    networks: [inner, outer]
    # On this machine only: put a proxy with TLS in front.
    ports: ["127.0.0.1:${GRADER_PORT:-8000}:8000"]
    environment:
      <<: *settings
      GRADER_SMTP_URL: ${GRADER_SMTP_URL:-}
      GRADER_OIDC_ISSUER: ${GRADER_OIDC_ISSUER:-}
      GRADER_OIDC_CLIENT_ID: ${GRADER_OIDC_CLIENT_ID:-}
      GRADER_OIDC_CLIENT_SECRET: ${GRADER_OIDC_CLIENT_SECRET:-}
      GRADER_OIDC_NAME: ${GRADER_OIDC_NAME:-}
      GRADER_OIDC_SCOPE: ${GRADER_OIDC_SCOPE:-}
      GRADER_OIDC_STUDENT_CLAIM: ${GRADER_OIDC_STUDENT_CLAIM:-}
      GRADER_OIDC_TRUST_EMAIL: ${GRADER_OIDC_TRUST_EMAIL:-}
      GRADER_MAIL_FROM: ${GRADER_MAIL_FROM:-}
    depends_on:
      migrate: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]

  # docker compose run --rm cli results cs101/week3
  cli:
    <<: *grader
    profiles: [cli]
    command: [--help]
    volumes: [*socket, "${GRADER_FILES:-./judge_tests}:/files:ro"]
    working_dir: /files
    depends_on:
      migrate: {condition: service_completed_successfully}

networks:
  inner:
    internal: true
  outer:

volumes:
  database:
  broker:
  socket:
