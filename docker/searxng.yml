# The secret key comes from SEARXNG_SECRET.
use_default_settings: true
server:
  limiter: false # It would allow four JSON requests an hour.
search:
  formats: [html, json]
