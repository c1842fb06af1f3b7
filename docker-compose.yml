# A lab's server: `docker compose up --detach`. The manual is docs/containers.md.
# It needs Compose 2.24 or later, for `required` under `env_file`.
name: headcount

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-headcount: &headcount
  <<: *confined
  build: .
  init: true

x-step: &step
  <<: *headcount
  environment:
    DATA: /data
    STATE: /state
    SECRETS: /secrets
    INDEX_NAME: ${INDEX_NAME:-main}
    BUILD_OPTIONS: ${BUILD_OPTIONS:-}
    TRAIN_OPTIONS: ${TRAIN_OPTIONS:-}
  volumes:
    - ${DATA:-./data}:/data:ro
    - state:/state
    - secrets:/secrets

x-server: &server
  <<: *headcount
  restart: unless-stopped
  stop_grace_period: 70s
  env_file:
    - path: headcount.env
      required: false

x-patience: &patience
  interval: 5s
  timeout: 5s
  start_period: 5m

services:
  index:
    <<: *step
    command: headcount-stack index

  train:
    <<: *step
    command: headcount-stack train
    depends_on:
      index: { condition: service_completed_successfully }

  counts:
    <<: *server
    command: >-
      headcount-stack counts /state/indexes --host 0.0.0.0 --port 8470 --tokens /state/tokens.json
    environment:
      INDEX_NAME: ${INDEX_NAME:-main}
    deploy:
      replicas: ${REPLICAS:-2}
    volumes:
      - state:/state:ro
    depends_on:
      index: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, headcount-stack, ready, "127.0.0.1:8470"]

  parser:
    <<: *server
    command: >-
      headcount-stack parser --host 0.0.0.0 --port 8471 --tokens /state/tokens.json
      --counts http://counts:8470 --counts-page counts/
    environment:
      STATE: /state
      SECRETS: /secrets
    volumes:
      - state:/state:ro
      - secrets:/secrets:ro
    depends_on:
      counts: { condition: service_healthy }
      train: { condition: service_completed_successfully }
    healthcheck:
      <<: *patience
      test: [CMD, headcount-stack, ready, "127.0.0.1:8471"]

  proxy:
    <<: *confined
    build: { context: ., target: proxy }
    command: sh /etc/headcount/headcount-proxy
    restart: unless-stopped
    stop_grace_period: 70s
    read_only: true
    tmpfs: ["/tmp:mode=1777,size=2g"]
    ports:
      - ${PUBLISH:-127.0.0.1}:8470:8470
      - ${PUBLISH:-127.0.0.1}:8471:8471
    depends_on:
      counts: { condition: service_healthy }
      parser: { condition: service_started }
    healthcheck:
      <<: *patience
      # BusyBox's wget knows http_proxy but not no_proxy.
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8470/readyz"]

volumes:
  state:
  secrets:
