# --build-arg BASE=IMAGE takes any base that has Python 3.11 or later, venv and a shell.
ARG BASE=pinned

# The pin has a FROM line of its own because Dependabot does not read ARG defaults. Its first digest came from
# https://github.com/docker-library/repo-info/blob/bc9bbb47fc709dc4b29d3b128d66823b953b97a7/repos/python/remote/3.13-slim-bookworm.md
FROM python:3.13-slim-bookworm@sha256:cbd229d7b9bd041012af758ce5ffd807a6518d76493ce9035d208f1db9ceff1e AS pinned

FROM ${BASE} AS build
COPY requirements/image.txt /tmp/
RUN python3 -m venv /opt/offing \
 && /opt/offing/bin/pip install --no-cache-dir --no-compile --require-hashes --only-binary :all: -r /tmp/image.txt \
 && /opt/offing/bin/pip uninstall --yes pip setuptools
COPY LICENSE NOTICE /opt/offing/
COPY entrypoint /opt/offing/bin/offing-sarif
COPY offing_sarif /tmp/offing_sarif
# A run writes nothing outside the workspace, so the bytecode and python-hcl2's grammar cache are made here.
# The bytecode is not checked against file times, which some builders and registries rewrite.
RUN packages="$(/opt/offing/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')" \
 && mv /tmp/offing_sarif "$packages" \
 && /opt/offing/bin/python -m compileall -qf -j 0 --invalidation-mode unchecked-hash "$packages" \
 && /opt/offing/bin/python -c 'from hcl2.parser import PARSER_FILE, parser; parser(); assert PARSER_FILE.exists()' \
 && chmod -R a+rX,go-w /opt/offing \
 && chmod a+x /opt/offing/bin/offing-sarif

FROM ${BASE}
# The official images ship the standard library without bytecode.
RUN python3 -m compileall -q -j 0 -x '/(site-packages|test|lib2to3|idlelib|tkinter|turtledemo)/' \
    "$(python3 -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --from=build /opt/offing /opt/offing

# A label cannot be read from a file, so `.ci/image-arguments` prints these. The build fails on a wrong one.
ARG VERSION
ARG BUNDLE_VERSION
ARG BUNDLE_DIGEST
RUN ln -s /opt/offing/bin/offing-sarif /usr/local/bin/offing-sarif \
 && offing-sarif --version | grep -F "offing-sarif ${VERSION}" \
 && offing-sarif bundle verify | grep -F "${BUNDLE_VERSION} (${BUNDLE_DIGEST}"
LABEL org.opencontainers.image.title="offing-sarif" \
      org.opencontainers.image.description="Finds Terraform, Kubernetes, database and runtime versions that are losing support" \
      org.opencontainers.image.source="https://github.com/offing/terraform-action" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      io.github.offing.bundle.version="${BUNDLE_VERSION}" \
      io.github.offing.bundle.digest="${BUNDLE_DIGEST}"

# There is no USER: GitHub's workspace is writable only by root and the runner. Any --user works elsewhere.
WORKDIR /src
ENTRYPOINT ["/opt/offing/bin/offing-sarif"]
CMD ["action"]
