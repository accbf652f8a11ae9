# PostgreSQL, Temporal, the server and the workers. docs/reference/deploying.md says how to start them.
name: ratchet

x-ratchet: &ratchet
  build:
    context: ..
    dockerfile: infra/Dockerfile
    args:
      UID: ${RATCHET_UID:-1000}
      GID: ${RATCHET_GID:-1000}
  env_file: agent.env
  depends_on:
    temporal-namespace:
      condition: service_completed_successfully
  restart: unless-stopped
  # A drain takes up to 35 s, and Docker's default would kill it after 10.
  stop_grace_period: 60s
  cap_drop: [ALL]
  security_opt:
    - no-new-privileges=true
    # bubblewrap makes user namespaces, which Docker's own seccomp profile forbids,
    - seccomp=./compose/seccomp.json
    # mounts in them, which its AppArmor profile forbids,
    - apparmor=unconfined
    # and mounts a new /proc, which the kernel refuses while Docker covers parts of the container's.
    - systempaths=unconfined

x-store: &store
  RATCHET_DATABASE_URL: postgres://ratchet:${RATCHET_DB_PASSWORD:?set it in infra/.env}@postgres:5432/ratchet
  TEMPORAL_ADDRESS: temporal:7233

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.31.2
  restart: "no"

services:
  server:
    <<: *ratchet
    command: [serve, --host, 0.0.0.0, --no-trials]
    working_dir: /project/${RATCHET_SUBFOLDER:-.}
    volumes:
      - type: bind
        source: ${RATCHET_REPOSITORY:?set it in infra/.env}
        target: /project
        bind:
          create_host_path: false
    environment:
      <<: *store
      RATCHET_TOKEN: ${RATCHET_TOKEN:?set it in infra/.env}
      RATCHET_AGENT_TOKEN:
      RATCHET_ALLOWED_HOSTS: ${RATCHET_ALLOWED_HOSTS:-server}
      RATCHET_WEBHOOK_URL:
      GITHUB_TOKEN:
    ports:
      - 127.0.0.1:${RATCHET_PORT:-7420}:7420
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *ratchet
    command: [worker, -j, "${RATCHET_JOBS:-4}"]
    environment: *store
    deploy:
      replicas: ${RATCHET_WORKERS:-2}

  postgres:
    image: postgres:16
    # Each of Temporal's four services may open 30 connections.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in infra/.env}
      RATCHET_DB_PASSWORD: ${RATCHET_DB_PASSWORD:?set it in infra/.env}
      TEMPORAL_DB_PASSWORD: ${TEMPORAL_DB_PASSWORD:?set it in infra/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./compose/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, because the server that runs databases.sql answers on the socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
      interval: 5s
      start_period: 60s

  temporal-schema:
    <<: *temporal-tools
    command: [sh, /temporal-schema.sh]
    environment:
      SQL_PLUGIN: postgres12
      SQL_HOST: postgres
      SQL_PORT: 5432
      SQL_USER: temporal
      SQL_PASSWORD: ${TEMPORAL_DB_PASSWORD:?set it in infra/.env}
    volumes:
      - ./compose/temporal-schema.sh:/temporal-schema.sh:ro
    depends_on:
      postgres:
        condition: service_healthy

  temporal:
    image: temporalio/server:1.31.2
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: ${TEMPORAL_DB_PASSWORD:?set it in infra/.env}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic.yaml
      LOG_LEVEL: warn
    volumes:
      - ./compose/temporal-dynamic.yaml:/etc/temporal/dynamic.yaml:ro
    depends_on:
      temporal-schema:
        condition: service_completed_successfully
    restart: unless-stopped
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 5s
      start_period: 120s

  temporal-namespace:
    <<: *temporal-tools
    command: [sh, /temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes:
      - ./compose/temporal-namespace.sh:/temporal-namespace.sh:ro
    depends_on:
      temporal:
        condition: service_healthy

volumes:
  postgres:
