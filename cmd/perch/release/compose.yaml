# TS_AUTHKEY=... docker compose -f cmd/perch/release/compose.yaml up -d --build
name: perch

services:
  perch:
    build:
      context: ../../..
      dockerfile: cmd/perch/release/Dockerfile
    restart: unless-stopped
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      # Only the first start needs the key.
      TS_AUTHKEY: ${TS_AUTHKEY:-}
      TS_CONTROL_URL: ${TS_CONTROL_URL:-}
      PERCH_OWNER: ${PERCH_OWNER:-}
      PERCH_HOSTNAME: ${PERCH_HOSTNAME:-perch-docker}
    volumes:
      - logins:/home/node
      - data:/data
      - ${PROJECTS:-projects}:/projects

volumes:
  logins:
  data:
  projects:
