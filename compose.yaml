# Backstitch on PostgreSQL. Put POSTGRES_PASSWORD=… in a file named .env, run
# `docker compose up`, and open the link that it prints.
name: backstitch

services:
  backstitch:
    build: .
    environment:
      BACKSTITCH_DATABASE_URL: postgres://backstitch@postgres/backstitch?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
      BACKSTITCH_PUBLIC_URL: ${BACKSTITCH_PUBLIC_URL:-http://localhost:8080}
      BACKSTITCH_LOG_FORMAT: json
    ports:
      - 127.0.0.1:8080:8080
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    restart: unless-stopped
    # The server takes up to 25 seconds to drain, and Docker's default is 10.
    stop_grace_period: 30s

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: backstitch
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=backstitch]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
