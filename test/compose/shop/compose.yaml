# A stack of the tests' own, which runs both under Compose and through us.
name: shop

services:
  web:
    image: nginx:${NGINX_TAG:?}
    restart: unless-stopped
    ports: ["80:80"]
    environment:
      GREETING: hello
      DOLLARS: "$$HOME $${not.a.variable} %{ if x } $$$${twice} #{a} &{b}"
      LINES: |
        one "quoted" \n
          two
      DATABASE_URL: postgres://shop:${DB_PASSWORD:?}@db/shop
      NOT_SET:
    volumes:
      - ./nginx:/etc/nginx/conf.d:ro
      - ./site:/srv/site:ro
      - reports:/srv/reports:ro
    configs:
      - { source: motd, target: /srv/motd }
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1/ || exit 1
      interval: 1s
    depends_on:
      report: { condition: service_completed_successfully }
    x-container-vm:
      proxy: { port: 80 }
      drain_seconds: 1
      settle_seconds: 1

  # It asks the others by each kind of name.
  report:
    image: postgres:15
    entrypoint: []
    command: [/report.sh, "two words", "$$1"]
    env_file: report.env
    links: ["db:orders"]
    secrets: [db-password]
    tmpfs: /var/lib/postgresql/data # in place of the image's VOLUME
    volumes:
      - ./report.sh:/report.sh:ro
      - reports:/reports
    depends_on:
      db: { condition: service_healthy }
      cache: { condition: service_healthy }
    x-container-vm: { settle_seconds: 0 }

  db:
    image: postgres:15
    container_name: shop-postgres
    restart: always
    command: postgres -c 'cluster_name=the shop'
    environment: [POSTGRES_USER=shop, "POSTGRES_PASSWORD=${DB_PASSWORD:?}"]
    volumes:
      - pgdata:/var/lib/postgresql/data
      - ./db/schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro
    shm_size: 128m
    stop_grace_period: 20s
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 1s
      start_period: 90s
    x-container-vm: { settle_seconds: 0 }

  cache:
    image: redis:7
    entrypoint: [redis-server, --protected-mode, "no"]
    user: "999:999"
    read_only: true
    cap_drop: [ALL]
    ports: ["127.0.0.1:6380:6379"]
    networks:
      default: { aliases: [sessions] }
    volumes: [/data]
    tmpfs: ["/scratch:size=4m"]
    ulimits: { nofile: 2048 }
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 1s
    x-container-vm: { settle_seconds: 0 }

volumes:
  pgdata:
  reports:

configs:
  motd:
    content: "nginx ${NGINX_TAG} costs $$5\n"

secrets:
  db-password:
    environment: DB_PASSWORD
