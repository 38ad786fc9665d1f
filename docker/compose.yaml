# docs/install.md says how to use this. Every port is published on loopback alone.
name: moodex

x-moodex: &moodex
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: ${MOODEX_USER:-1000:1000}
  volumes:
    - type: bind
      source: ${MOODEX_DATA:?set it in docker/.env to the folder of your data}
      target: /data
      bind:
        create_host_path: false
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  explorer:
    <<: *moodex
    command:
      - serve
      - ${MOODEX_INDEX:-index}
      - --lexicon=${MOODEX_LEXICON:-lexicon.csv}
      - --host=0.0.0.0
    environment:
      MOODEX_TOKEN: ${MOODEX_TOKEN:?set it in docker/.env to 16 or more random characters}
    ports: ["127.0.0.1:8000:8000"]

  # For single commands: docker compose run --rm moodex demo --out .
  moodex:
    <<: *moodex
    profiles: [command]
    networks: [default, cluster]
    environment:
      XDG_CACHE_HOME: /data/.cache # Keeps compiled loops and downloaded norms between commands.

  searxng:
    image: docker.io/searxng/searxng:latest
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:?set it in docker/.env to random characters}
      FORCE_OWNERSHIP: "false"
    volumes: ["./searxng.yml:/etc/searxng/settings.yml:ro"]
    ports: ["127.0.0.1:8888:8080"]

  # A scheduler runs whatever it is sent, so it has a network of its own and no published port.
  scheduler:
    <<: *moodex
    profiles: [dask]
    entrypoint: [dask, scheduler, --port=8786, --no-dashboard]
    networks: [cluster]

  worker:
    <<: *moodex
    profiles: [dask]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads=1, --memory-limit=4GB]
    depends_on: [scheduler]
    networks: [cluster]
    deploy:
      replicas: 2

networks:
  cluster:
    internal: true
