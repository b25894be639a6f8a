FROM caddy:2-alpine AS proxy
RUN adduser -D -u 1000 mien && chown -R mien /data /config
COPY deploy/Caddyfile /etc/caddy/Caddyfile
USER mien

FROM python:3.11-slim-bookworm AS mien
ENV PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1 MIEN_DATA_DIR=/data MIEN_MODELS_DIR=/opt/mien-models
RUN --mount=target=/source pip install --constraint /source/constraints.txt /source
RUN python -c "from analysis.face.weights import ensure_weights; ensure_weights()"
RUN useradd --create-home --uid 1000 mien && install -d -o mien -m 700 /data /backups
USER mien
CMD ["mien", "serve", "--host", "0.0.0.0"]
