FROM node:22-slim AS editor

COPY editor /src/editor
RUN npm --prefix /src/editor run build

FROM python:3.12-slim

# To read RAR archives.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libarchive13t64 \
    && rm -r /var/lib/apt/lists/*

COPY . /src
COPY --from=editor /src/grader/web/static/codemirror.js /src/grader/web/static/
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[data]" \
    && rm -r /src \
    && useradd --create-home --uid 10001 grader

USER grader
WORKDIR /home/grader
ENTRYPOINT ["grader"]
CMD ["worker"]
