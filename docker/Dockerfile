# From the repository's root:
#   docker build -f docker/Dockerfile --target worker -t knowitall-worker .
#   docker build -f docker/Dockerfile --target driver -t knowitall-driver .
# Beam needs the same versions of Beam and Python in the driver and the workers.

FROM apache/beam_python3.11_sdk:2.78.0 AS beam

FROM python:3.11-slim-bookworm AS installed
ENV PIP_NO_CACHE_DIR=1
COPY . /opt/knowitall
RUN pip install --constraint /opt/knowitall/constraints.txt "/opt/knowitall[gcp,s3,office]"

# Runs the knowitall command. Java is for Flink's job server.
FROM installed AS driver
RUN apt-get update \
    && apt-get install --yes --no-install-recommends default-jre-headless \
    && rm -rf /var/lib/apt/lists/*
ENV XDG_CACHE_HOME=/opt/cache
RUN python -c "from transforms.language.model import find_model; find_model()" \
    && HF_HOME=/tmp/hub knowitall models && rm -rf /tmp/hub \
    && chmod -R a+rwX /opt/cache
ENTRYPOINT ["knowitall"]

# Holds the dependencies. The code and the models come from the driver with each job.
FROM installed AS worker
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 BLIS_NUM_THREADS=1
COPY --from=beam /opt/apache/beam /opt/apache/beam
ENTRYPOINT ["/opt/apache/beam/boot"]
