FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/coterm && /opt/coterm/bin/pip install --no-cache-dir -c requirements.txt ".[oidc]"

FROM python:3.11-slim
COPY --from=build /opt/coterm /opt/coterm
RUN useradd --uid 10001 coterm && install -d -o coterm -m 700 /data
ENV PATH=/opt/coterm/bin:$PATH COTERM_HOME=/data PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
CMD ["gunicorn", "-c", "python:cotermsite.operations.gunicorn", "--bind", "0.0.0.0:8000"]
