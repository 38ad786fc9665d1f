# Build from the top of the repository: docker build --file docker/Dockerfile --tag moodex .

FROM python:3.14-slim AS build
WORKDIR /source
COPY docker/requirements.lock ./
RUN python -m venv --without-pip /opt/moodex \
    && pip --python /opt/moodex/bin/python install --no-cache-dir --no-deps -r requirements.lock
COPY . .
RUN pip --python /opt/moodex/bin/python install --no-cache-dir --no-deps .

FROM python:3.14-slim
RUN useradd --uid 1000 --user-group moodex && install -d -o moodex -g moodex /data
COPY --from=build /opt/moodex /opt/moodex
# With its home in /tmp, it runs under any user's id, and so can write that user's files.
ENV PATH=/opt/moodex/bin:$PATH HOME=/tmp
# The checksums of output files must outlive the container.
ENV MOODEX_CACHE=/data/.moodex-cache
USER 1000:1000
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["moodex"]
CMD ["--help"]
