FROM python:3.11-slim AS install
COPY . /source
RUN python -m venv /opt/headcount \
    && /opt/headcount/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home headcount \
    && install -d -o headcount -g headcount /state /secrets
COPY --from=install /opt/headcount /opt/headcount
COPY deploy/headcount-stack /opt/headcount/bin/
ENV PATH=/opt/headcount/bin:$PATH NUMBA_CACHE_DIR=/home/headcount/kernels
USER 10001
WORKDIR /home/headcount
RUN headcount-stack compile
EXPOSE 8470 8471
CMD ["headcount", "--help"]
