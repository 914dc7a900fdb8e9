# SpikeLens behind Caddy, for HTTPS. See docs/server.md.
name: spikelens

# Stops Compose with this message unless one of the two is set. `start` checks the value.
x-access: ${SPIKELENS_PASSWORD:-${SPIKELENS_PUBLIC:?set SPIKELENS_PASSWORD, or SPIKELENS_PUBLIC=yes to let anyone in}}

services:
  spikelens:
    build: ../..
    restart: unless-stopped
    read_only: true
    tmpfs: ["/tmp:size=300m"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 2g
    networks: [inside]
    volumes: ["./models:/models:ro"] # for SPIKELENS_MODEL=/models/NAME.safetensors
    environment:
      SPIKELENS_PASSWORD: ${SPIKELENS_PASSWORD:-}
      SPIKELENS_PUBLIC: ${SPIKELENS_PUBLIC:-no}
      SPIKELENS_MODEL: ${SPIKELENS_MODEL:-}
      SPIKELENS_ROOT_PATH: ${SPIKELENS_ROOT_PATH:-}
      SPIKELENS_MAX_MEGABYTES: ${SPIKELENS_MAX_MEGABYTES:-}
      SPIKELENS_MAX_SECONDS: ${SPIKELENS_MAX_SECONDS:-}
      SPIKELENS_MEMORY_MEGABYTES: ${SPIKELENS_MEMORY_MEGABYTES:-}

  caddy:
    image: caddy:2
    restart: unless-stopped
    depends_on: [spikelens]
    ports: ["80:80", "443:443"]
    networks: [inside, outside]
    environment:
      SPIKELENS_DOMAIN: ${SPIKELENS_DOMAIN:-localhost}
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

networks:
  inside:
    internal: true # the demo can reach no other host
  outside:

volumes:
  certificates:
