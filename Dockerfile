# COPY keeps a file's mode, which a clone's umask may have closed to all but its owner.
FROM nginx:1.30-alpine AS proxy
COPY --chown=101 deploy/nginx.conf /etc/headcount/nginx.conf
COPY --chown=101 deploy/headcount-proxy /etc/headcount/
USER 101

FROM python:3.11-slim AS install
COPY . /source
RUN python -m venv /opt/headcount \
    && /opt/headcount/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && install -m 755 /source/deploy/headcount-stack /source/deploy/compile-kernels \
        /opt/headcount/bin/

FROM python:3.11-slim AS headcount
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 headcount \
    && install -d -o headcount -g headcount /home/headcount /state /secrets
COPY --from=install /opt/headcount /opt/headcount
ENV PATH=/opt/headcount/bin:$PATH NUMBA_CACHE_DIR=/home/headcount/kernels
USER 10001
WORKDIR /home/headcount
RUN compile-kernels
EXPOSE 8470 8471
CMD ["headcount", "--help"]
