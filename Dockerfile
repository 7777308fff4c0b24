FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[data]" \
    && rm -r /src \
    && useradd --create-home --uid 10001 grader

USER grader
WORKDIR /home/grader
ENTRYPOINT ["grader"]
CMD ["worker"]
