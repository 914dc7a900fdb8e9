FROM python:3.15-slim-trixie AS build
ENV PATH=/opt/spikelens/bin:$PATH
COPY app/docker/requirements.txt /source/
RUN python3 -m venv /opt/spikelens \
    && pip install --no-cache-dir --no-deps -r /source/requirements.txt
COPY . /source
WORKDIR /opt/spikelens/lib/python3.15/site-packages
# The libraries' own tests, source maps and Gradio's Node server are never loaded.
RUN pip install --no-cache-dir --no-deps /source && pip check \
    && find numba pandas scipy -type d -name tests -prune -exec rm -r {} + \
    && find gradio -name '*.map' -delete \
    && rm -r gradio/templates/node plotly/labextension \
    && pip uninstall --yes pip

FROM python:3.15-slim-trixie
COPY --from=build /opt/spikelens /opt/spikelens
COPY app/docker/start /usr/local/bin/start
ENV PATH=/opt/spikelens/bin:$PATH \
    HOME=/tmp \
    NUMBA_CACHE_DIR=/tmp/kernels \
    SPIKELENS_HOST=0.0.0.0 \
    SPIKELENS_PORT=7860
# Analysing one clip compiles the inference kernel, so that no start has to.
RUN NUMBA_CACHE_DIR=/opt/kernels python3 -c \
        "import spikelens, spikelens.examples as e; spikelens.load().analyze(e.example_path('yes'))" \
    && chmod -R a+rX /opt/kernels
USER 10001:10001
EXPOSE 7860
HEALTHCHECK --interval=30s --timeout=5s --start-period=30s CMD ["python3", "-c", \
    "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['SPIKELENS_PORT'])); c.request('HEAD', '/health'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["sh", "/usr/local/bin/start"]
CMD ["serve"]
